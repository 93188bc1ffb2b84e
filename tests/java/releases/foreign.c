/* Functions for ForeignCalls and CriticalCalls, in each shape that the calling conventions treat differently. */
#include <errno.h>
#include <pthread.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stdint.h>

typedef struct { int32_t whole; double real; } Mixed;
typedef struct { float a, b, c; } Floats;
typedef struct { double a, b, c, d; } Doubles;
typedef struct { int64_t a, b; } Longs;
typedef struct { int64_t a, b, c; } Large;
typedef struct { int8_t a, b, c; } Bytes;

int8_t negate_byte(int8_t value) { return -value; }
uint16_t next_char(uint16_t value) { return value + 1; }
bool is_negative(int16_t value) { return value < 0; }
float halve(float value) { return value / 2; }

#define MANY                                                                                                           \
    int8_t a, double b, int16_t c, float d, int32_t e, double f, int64_t g, float h, int32_t i, double j, int64_t k,   \
        float l, int8_t m, double n, int32_t o, float p, int16_t q, float r, int64_t s, double t, int32_t u

double weigh(MANY) {
    double values[] = {a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p, q, r, s, t, u}, sum = 0;
    for (int index = 0; index < 21; index++) sum += values[index] * (index + 1);
    return sum;
}

double call_with_many(double (*function)(MANY)) {
    return function(-1, 2.5, -3, 4.5f, -5, 6.5, -7, 8.5f, -9, 10.5, -11, 12.5f, -13, 14.5, -15, 16.5f, -17, 18.5f, -19, 20.5, -21);
}

Mixed turn_Mixed(Mixed v) { return (Mixed){(int32_t)v.real, v.whole}; }
Floats turn_Floats(Floats v) { return (Floats){v.b, v.c, v.a}; }
Doubles turn_Doubles(Doubles v) { return (Doubles){v.b, v.c, v.d, v.a}; }
Longs turn_Longs(Longs v) { return (Longs){v.b, v.a}; }
Large turn_Large(Large v) { return (Large){v.b, v.c, v.a}; }
Bytes turn_Bytes(Bytes v) { return (Bytes){v.b, v.c, v.a}; }

/* The last of five no longer fits the registers. */
#define FOR_STRUCT(T)                                                                                                  \
    T call_##T(T (*function)(T), T value) { return turn_##T(function(turn_##T(value))); }                              \
    T fifth_##T(T a, T b, T c, T d, T e) { return turn_##T(e); }
FOR_STRUCT(Mixed) FOR_STRUCT(Floats) FOR_STRUCT(Doubles) FOR_STRUCT(Longs) FOR_STRUCT(Large) FOR_STRUCT(Bytes)

double sum_pairs(int count, ...) {
    va_list list;
    va_start(list, count);
    double sum = 0;
    while (count-- > 0) {
        sum = 2 * sum + va_arg(list, int64_t);
        sum += va_arg(list, double);
    }
    va_end(list);
    return sum;
}

int fail_with(int code) {
    errno = code;
    return -1;
}

int apply(int (*function)(int), int value) { return function(value) + 1; }

static void *run_twice(void *function) {
    int (*typed)(int) = function;
    return (void *)(intptr_t)typed(typed(1));
}

int apply_on_new_thread(int (*function)(int)) {
    pthread_t thread;
    void *result;
    pthread_create(&thread, 0, run_twice, function);
    pthread_join(thread, &result);
    return (int)(intptr_t)result;
}

/* The second array is passed on the stack. */
int64_t add_into(int32_t *from, int a, int b, int c, int d, int e, int f, int count, int32_t *to) {
    int64_t sum = 0;
    for (int index = 0; index < count; index++) sum += to[index] += from[index] + a + b + c + d + e + f;
    return sum;
}
