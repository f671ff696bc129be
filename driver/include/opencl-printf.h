/* The back end turns printf into calls of __printf_alloc, after Clang has
   linked just those library functions that the source refers to. So refer to
   it. */
#pragma clang system_header

#if defined(__OPENCL_C_VERSION__) || defined(__OPENCL_CPP_VERSION__)
__global char *__wavecc_printf_alloc(unsigned) __asm__("__printf_alloc");

__attribute__((weak)) __global char *__wavecc_uses_printf(unsigned Size) {
  return __wavecc_printf_alloc(Size);
}
#endif
