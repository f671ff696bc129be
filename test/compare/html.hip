// The page stands alone, and names, paths and source stay text in it.
// RUN: rm -rf %t && mkdir %t && cp %s '%t/<i>&.hip'
// RUN: %compare --static '%t/<i>&.hip' --html %t/page.html
// RUN: FileCheck %s < %t/page.html --implicit-check-not='<script' \
// RUN:   --implicit-check-not='<i>' --implicit-check-not='<Tag' \
// RUN:   --implicit-check-not='src=' --implicit-check-not='url('
// CHECK:      <h1>&lt;i&gt;&amp;.hip</h1>
// CHECK:      >poke&lt;Tag&gt;</span><svg
// CHECK:      <h2>Remarks</h2>
// CHECK:      address-spaces
// CHECK-SAME: &lt;script&gt;alert(1)&lt;/script&gt;
// CHECK:      <del> flat_store_dword
// CHECK:      <ins> ds_write_b32

#include "tiny-hip.h"

struct Tag {};

template <typename> __global__ void poke(int Value) {
  __shared__ int Slots[64];
  volatile int *Slot = Slots;
  Slot[thread()] = Value; // <script>alert(1)</script>
}

template __global__ void poke<Tag>(int);
