//===- Frontend.cpp - The Clang plugin ------------------------------------===//
