/* Puts wavecc's identity into the text that a compiler cache hashes. */
#pragma clang system_header
#ident __WAVECC_IDENTITY
