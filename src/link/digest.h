// The hashes of an output that a build ID can be.
#ifndef VITRO_LINK_DIGEST_H
#define VITRO_LINK_DIGEST_H

#include "base/base.h"

enum { DIGEST_SIZE = 32, HASH_BLOCK_SIZE = 64, SHA1_SIZE = 20, MD5_SIZE = 16 };

// A fast one, which tells builds apart and is not meant to resist forgery.
void digest_bytes(const void *bytes, size_t size, uint8_t digest[DIGEST_SIZE]);

typedef enum { ID_FAST, ID_SHA1, ID_MD5 } IdStyle;

// SHA-1 (RFC 3174) or MD5 (RFC 1321) of bytes that come piece by piece.
typedef struct {
  IdStyle style;
  uint32_t state[SHA1_SIZE / sizeof(uint32_t)];
  uint64_t length;
  uint8_t block[HASH_BLOCK_SIZE];
} Hasher;

Hasher hasher_start(IdStyle style);
void hasher_add(Hasher *hasher, const uint8_t *bytes, size_t size);
void hasher_finish(Hasher *hasher, uint8_t digest[DIGEST_SIZE]);

#endif
