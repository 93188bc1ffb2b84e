/* What stable Rust cannot spell: C-variadic functions, and a call with hundreds of arguments. */

#include <stdarg.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>

/* As `Dispatch` in methods.rs. */
enum dispatch { VIRTUAL, NONVIRTUAL, STATIC, CONSTRUCTOR };

uint64_t rvm_invoke(void *env, enum dispatch dispatch, void *target, void *method, va_list *arguments);

int32_t rvm_next_int(va_list *arguments) { return va_arg(*arguments, int32_t); }
uint64_t rvm_next_word(va_list *arguments) { return va_arg(*arguments, uint64_t); }
double rvm_next_double(va_list *arguments) { return va_arg(*arguments, double); }

/* A result goes back in an integer register or a floating-point one, whose low bits hold any narrower type. */
#define INVOKE(type, dispatch, start)                                     \
    va_list arguments;                                                    \
    start;                                                                \
    uint64_t bits = rvm_invoke(env, dispatch, target, method, &arguments); \
    va_end(arguments);                                                    \
    type result;                                                          \
    memcpy(&result, &bits, sizeof result);                                \
    return result;

#define ENTRIES(name, type, dispatch, ...)                                                           \
    type name(void *env, __VA_ARGS__, ...) { INVOKE(type, dispatch, va_start(arguments, method)) }   \
    type name##_list(void *env, __VA_ARGS__, va_list list) { INVOKE(type, dispatch, va_copy(arguments, list)) }

#define UNUSED __attribute__((unused))

ENTRIES(rvm_virtual_word, uint64_t, VIRTUAL, void *target, void *method)
ENTRIES(rvm_virtual_real, double, VIRTUAL, void *target, void *method)
ENTRIES(rvm_nonvirtual_word, uint64_t, NONVIRTUAL, void *target, UNUSED void *class, void *method)
ENTRIES(rvm_nonvirtual_real, double, NONVIRTUAL, void *target, UNUSED void *class, void *method)
ENTRIES(rvm_static_word, uint64_t, STATIC, void *target, void *method)
ENTRIES(rvm_static_real, double, STATIC, void *target, void *method)
ENTRIES(rvm_construct, uint64_t, CONSTRUCTOR, void *target, void *method)

#define EIGHT(a, i) a[i], a[i + 1], a[i + 2], a[i + 3], a[i + 4], a[i + 5], a[i + 6], a[i + 7]
#define THIRTY_TWO(a, i) EIGHT(a, i), EIGHT(a, i + 8), EIGHT(a, i + 16), EIGHT(a, i + 24)
#define HALF(a, i) THIRTY_TWO(a, i), THIRTY_TWO(a, i + 32), THIRTY_TWO(a, i + 64), THIRTY_TWO(a, i + 96)
#define WIDEST(type) ((type(*)(double, ...))function)(EIGHT(reals, 0), HALF(words, 0), HALF(words, 128), EIGHT(words, 256))

/* Calls a function with 8 floating-point arguments and 264 words, enough for any method. */
uint64_t rvm_call_widest(void *function, const double *reals, const uint64_t *words, _Bool returns_real) {
    if (!returns_real) return WIDEST(uint64_t);
    double result = WIDEST(double);
    uint64_t bits;
    memcpy(&bits, &result, sizeof bits);
    return bits;
}

/* Unlike `vsnprintf`, fails if the text does not fit. */
int jio_vsnprintf(char *buffer, size_t size, const char *format, va_list arguments) {
    if ((intptr_t)size <= 0) return -1;
    int length = vsnprintf(buffer, size, format, arguments);
    return (size_t)length < size ? length : -1;
}

int jio_snprintf(char *buffer, size_t size, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    int length = jio_vsnprintf(buffer, size, format, arguments);
    va_end(arguments);
    return length;
}

int jio_vfprintf(FILE *file, const char *format, va_list arguments) { return vfprintf(file, format, arguments); }

int jio_fprintf(FILE *file, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    int length = vfprintf(file, format, arguments);
    va_end(arguments);
    return length;
}
