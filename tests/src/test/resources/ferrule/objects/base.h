#define BASE 7
