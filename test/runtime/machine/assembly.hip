// Instructions and modifiers that only builtins and inline assembly reach.
// RUN: %hip -O2 && %run-each

#include "Inputs/harness.h"

#ifdef __GFX11__
#define ON(Gfx9, Gfx11) Gfx11
#else
#define ON(Gfx9, Gfx11) Gfx9
#endif

/// The result starts out as C, and the sources are A and B.
// NOLINTBEGIN(bugprone-macro-parentheses): asm takes a bare literal.
#define ASM(Text)                                                              \
  [=]() mutable {                                                              \
    asm volatile(Text : "+&v"(C) : "v"(A), "v"(B) : "vcc", "scc");             \
    return C;                                                                  \
  }()
// NOLINTEND(bugprone-macro-parentheses)

using Short2 [[clang::ext_vector_type(2)]] = short;
using Dword4 [[clang::ext_vector_type(4)]] = U32;

template <typename To, typename From> constexpr To as(From Value) {
  return __builtin_bit_cast(To, Value);
}

void testSelects() {
  // The other half of the result stays.
  EQUAL(
      U32,
      ASM(ON(
          "v_add_u16_sdwa %0, %1, %2 dst_sel:WORD_1 dst_unused:UNUSED_PRESERVE "
          "src0_sel:WORD_1 src1_sel:WORD_0",
          "v_add_nc_u16 %0, %1, %2 op_sel:[1,0,1]")),
      U16(C) | ((A >> 16) + B) << 16);
  EQUAL(U32, ASM("v_mad_u16 %0, %1, %2, 3 op_sel:[0,1,0,0]"),
        (C & 0xffff0000) | U16(A * (B >> 16) + 3));
  EQUAL(U32,
        ON(ASM("v_add_u32_sdwa %0, sext(%1), %2 dst_sel:BYTE_1 "
               "dst_unused:UNUSED_SEXT "
               "src0_sel:BYTE_2 src1_sel:BYTE_3"),
           U32(I8(I8(A >> 16) + (B >> 24))) << 8),
        U32(I8(I8(A >> 16) + (B >> 24))) << 8);
  EQUAL(U32, ASM("v_pk_sub_u16 %0, %1, %2 op_sel:[1,0] op_sel_hi:[0,0] clamp"),
        U32(std::max(I32(A >> 16) - U16(B), 0) | std::max(U16(A) - U16(B), 0)
                                                     << 16));
  // gfx90a folds the exchange and the constant into the instruction.
  EQUAL(
      U32,
      U32(ON(__builtin_amdgcn_sdot2(as<Short2>(A).yx, Short2(3), C, false),
             3 * (I16(A) + I16(A >> 16)) + C) ^
          ON(__builtin_amdgcn_sdot2(as<Short2>(A).yx, as<Short2>(B), 0, false),
             U32(I16(A >> 16) * I16(B)) + I16(A) * I16(B >> 16))),
      (3 * (I16(A) + I16(A >> 16)) + C) ^
          (U32(I16(A >> 16) * I16(B)) + I16(A) * I16(B >> 16)));
}

U32 maskedDifferences(U32 A, U32 Reference, U32 Sum) {
  for (unsigned Shift = 0; Shift < 32; Shift += 8)
    if (U8 Byte = Reference >> Shift)
      Sum += std::abs(U8(A >> Shift) - Byte);
  return Sum;
}

__device__ U32 quadDifferences(U32 A, U32 B, U32 C) {
  Dword4 Sums =
      __builtin_amdgcn_mqsad_u32_u8(U64(C) << 32 | A, B, Dword4{1, 2, 3, C});
  return Sums.x + 7 * Sums.w;
}

/// Only the lanes where A < B take the new value.
__device__ U32 compareIntoExec(U32 A, U32 B, U32 C) {
  asm volatile(ON("s_mov_b64 s[20:21], exec\n v_cmpx_lt_u32 vcc, %1, %2\n"
                  "v_mov_b32 %0, %1\n s_mov_b64 exec, s[20:21]",
                  "s_mov_b32 s20, exec_lo\n v_cmpx_lt_u32 %1, %2\n"
                  "v_mov_b32 %0, %1\n s_mov_b32 exec_lo, s20")
               : "+v"(C)
               : "v"(A), "v"(B)
               : "s20", "s21", "vcc");
  return C;
}

__device__ U64 exchangePair(U32 A, U32 B, U32 C) {
  __shared__ U32 Cells[256][2];
  U32 *Own = Cells[threadIdx.x];
  Own[0] = A, Own[1] = ~A;
  U64 Old;
  asm volatile(ON("ds_wrxchg2_rtn_b32",
                  "ds_storexchg_2addr_rtn_b32") " %0, %1, %2, %3 offset0:1\n "
                                                "s_waitcnt lgkmcnt(0)"
               : "=v"(Old)
               : "v"(U32(uintptr_t(Own))), "v"(B), "v"(C)
               : "memory");
  return Old + Own[0] * 3 + Own[1];
}

__device__ __noinline__ void addTo(U32 *Cell, U32 Value) {
  atomicAdd(Cell, Value);
}
__device__ U32 addInScratch(U32 A, U32 B) {
  addTo(&A, B);
  return A;
}

/// A buffer reads zero beyond its size, and drops what is written there.
__global__ void throughBuffer(U32 *Data, U32 *Out) {
  auto Buffer =
      __builtin_amdgcn_make_buffer_rsrc(Data, 0, 40, ON(0x20000, 0x31004000));
  Out[threadIdx.x] =
      __builtin_amdgcn_raw_buffer_load_b32(Buffer, 4 * threadIdx.x, 0, 0);
  __builtin_amdgcn_raw_buffer_store_b16(7, Buffer, 4 * threadIdx.x + 2, 0, 0);
}

__global__ void append(U32 *Out) {
  __shared__ int Counter;
  Counter = 5;
  __syncthreads();
  if (threadIdx.x % 2)
    Out[0] = __builtin_amdgcn_ds_append(
        (__attribute__((address_space(3))) int *)&Counter);
  __syncthreads();
  Out[1] = Counter;
}

/// In a reversed integer subtraction, DPP moves the second source.
__global__ void subtractReversed(U32 *Out) {
  U32 A = threadIdx.x, B = 100 * threadIdx.x, C = 0;
  Out[threadIdx.x] = ASM(
      "s_nop 1\n" ON("v_subrev_u32_dpp",
                     "v_subrev_nc_u32_dpp") " %0, %1, %2 quad_perm:[1,0,3,2] "
                                            "row_mask:0xf bank_mask:0xf");
}

/// The machine leaves out upper halves that are overwritten unread. \p Between
/// may read or change what the address is made from.
#define ADDRESS(Between)                                                       \
  [=]() mutable {                                                              \
    U32 Low;                                                                   \
    U32 High;                                                                  \
    asm volatile(                                                              \
        "v_mad_u64_u32 v[20:21], " ON(                                         \
            "s[20:21]",                                                        \
            "null") ", %3, %4, 5\n v_ashrrev_i32 v21, 31, v20\n" Between       \
                    "\n v_lshlrev_b64 v[20:21], 2, v[20:21]\n"                 \
                    "v_mad_u64_u32 v[22:23], " ON(                             \
                        "s[20:21]", "null") ", %3, %4, 0\n v_xor_b32 %0, "     \
                                            "v20, v23\n v_mov_b32 %1, v21"     \
        : "=v"(Low), "=v"(High), "+&v"(C)                                      \
        : "v"(A), "v"(B)                                                       \
        : "v20", "v21", "v22", "v23", "s20", "s21");                           \
    return (U64(High) << 32 | Low) + C;                                        \
  }()

constexpr U64 address(U64 Index, U32 A, U32 B) {
  return Index << 2 ^ U64(A) * B >> 32;
}

void testDeadHalves() {
  EQUAL(U32, ADDRESS(""), address(I32(A * B + 5), A, B) + C);
  EQUAL(U32, ADDRESS("v_mov_b32 %2, v21"),
        address(I32(A * B + 5), A, B) + U32(I32(A * B + 5) >> 31));
  EQUAL(U32, ADDRESS("v_not_b32 v20, v20"),
        address(I64(I32(A * B + 5)) ^ 0xffffffff, A, B) + C);
}

int main() {
  testDeadHalves();
  testSelects();
  EQUAL(U32, quadDifferences(A, B, C),
        maskedDifferences(A, B, 1) +
            7 * maskedDifferences(A >> 24 | C << 8, B, C));
  EQUAL(U32, compareIntoExec(A, B, C), A < B ? A : C);
  EQUAL(U32, exchangePair(A, B, C), (U64(A) << 32 | ~A) + C * 3 + B);
  EQUAL(U32, addInScratch(A, B), A + B);

  U32 *Data = allocate<U32>(16), *Out = allocate<U32>(32);
  for (U32 N = 0; N < 16; ++N)
    Data[N] = N + 1;
  throughBuffer<<<1, 32>>>(Data, Out);
  synchronise();
  for (U32 N = 0; N < 16; ++N)
    expect(Out[N] == (N < 10 ? N + 1 : 0) &&
               Data[N] == N + 1 + (N < 10 ? 7 << 16 : 0),
           "a buffer", N);
  append<<<1, 32>>>(Out);
  synchronise();
  expect(Out[0] == 5 && Out[1] == 21, "ds_append");
  subtractReversed<<<1, 32>>>(Out);
  synchronise();
  for (U32 N = 0; N < 32; ++N)
    expect(Out[N] == 100 * (N ^ 1) - N, "DPP in a reversed subtraction", N);
  return finish();
}
