/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Plumbing for the simulator. It is built from an installed perf's tests,
 * where tools/include is absent. Every failure ends the program, and memory
 * that lives until then is not freed.
 */
#ifndef SIM_UTIL_H
#define SIM_UTIL_H

#include <err.h>
#include <inttypes.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

typedef uint8_t u8;
typedef uint16_t u16;
typedef uint32_t u32;
typedef uint64_t u64;

#define BIT(n)		(1ULL << (n))
#define NEVER		(UINT64_MAX / 2)
#define die(...)	errx(1, __VA_ARGS__)

/* An array that grows. All zeros is an empty one. */
#define VEC(type) struct { typeof(type) *at; size_t nr, room; }

#define vec_reserve(v, more) ({						\
	typeof(v) _r = (v);						\
	if (_r->nr + (more) > _r->room) {				\
		_r->room = 2 * (_r->nr + (more));			\
		_r->at = xrealloc(_r->at, _r->room * sizeof(*_r->at));	\
	}								\
	&_r->at[_r->nr];						\
})

#define vec_push(v, ...) ({						\
	typeof(v) _v = (v);						\
	*vec_reserve(_v, 1) = (typeof(*_v->at)){ __VA_ARGS__ };		\
	&_v->at[_v->nr++];						\
})

#define vec_for_each(p, v) \
	for (__auto_type p = (v)->at; p < (v)->at + (v)->nr; p++)

struct bytes {
	u8 *at;
	size_t nr, room;
};

void *xrealloc(void *old, size_t size);
void *xzalloc(size_t size);
char *join(const char *head, const char *tail);
FILE *xfopen(const char *name, const char *mode);
void xfclose(FILE *file);
struct bytes read_file(const char *name);

void put(struct bytes *to, const void *data, size_t size);
void put_fill(struct bytes *to, u8 value, size_t count);
/* The low @size bytes of @value, least significant first. */
void put_le(struct bytes *to, u64 value, int size);
void drop_front(struct bytes *from, size_t count);

static inline void put_u8(struct bytes *to, u8 value)
{
	vec_push(to, value);
}

/* One generator makes every choice, so a seed names a recording. */
void random_seed(u64 seed);
u64 random_below(u64 limit);
/* Between a half and one and a half times @mean; NEVER for 0. */
u64 random_about(u64 mean);

static inline bool one_in(u64 n)
{
	return !random_below(n);
}

#endif /* SIM_UTIL_H */
