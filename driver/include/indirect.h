/* A compiler cache that sees __TIME__ in a header runs the preprocessor every
   time, which is wavecc's only chance to say that the toolchain has changed. */
