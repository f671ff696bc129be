// A code object has what ROCm's OpenCL needs of it, also when it is made of
// several files, and with every hidden argument that -O0 leaves.
// RUN: wavecc -c -emit-llvm -Xclang -disable-llvm-passes -DLIBRARY %s \
// RUN:   --offload-arch=gfx1100 -o %t.bc
// RUN: wavecc -O0 %s %t.bc --offload-arch=gfx1100 -o %t
// RUN: llvm-readelf --file-header --sections --notes %t | FileCheck %s
// RUN: llvm-nm --undefined-only %t | count 0

// The kinds of argument that ROCm 6.3 knows.
// RUN: llvm-readelf --notes %t | grep value_kind | not grep -vwE \
// RUN:   -e 'by_value|global_buffer|dynamic_shared_pointer|image|sampler' \
// RUN:   -e 'hidden_(block_count|group_size|remainder|global_offset)_[xyz]' \
// RUN:   -e 'hidden_(printf|hostcall)_buffer|hidden_(private|shared)_base' \
// RUN:   -e 'hidden_(grid_dims|multigrid_sync_arg|heap_v1|dynamic_lds_size)' \
// RUN:   -e 'hidden_(default_queue|completion_action|queue_ptr|none)'

// CHECK:     Type: DYN
// CHECK:     .strtab
// CHECK:     NT_AMDGPU_METADATA
// CHECK:     .uniform_work_group_size: 1
// CHECK:     amdhsa.printf:
// CHECK-DAG: '1:1:4:{{first|second}} %d'
// CHECK-DAG: '2:1:4:{{first|second}} %d'
// CHECK:     amdhsa.target: amdgcn-amd-amdhsa--gfx1100
// CHECK-NOT: NT_AMDGPU_METADATA

#ifdef LIBRARY
void say(int Number) { printf("second %d", Number); }
#else
void say(int Number);

kernel void k(global int *Out, local int *Shared, int Number) {
  printf("first %d", Number);
  say(Out[get_global_id(0)] + *Shared);
}
#endif
