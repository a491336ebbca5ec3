/* Stands for cuSPARSE, cuSOLVER and cuDNN. Each result shows that the arguments arrived. */

static int types[1];

int cusparseCreate(long *handle) { *handle = 1; return 0; }
int cusolverDnCreate(void) { return 0; }
int cusolverMgCreate(void) { return 0; }
int cudnnCreate(void) { return 0; }

int cusparseCreateMatDescr(int **descr) { *descr = types; return 0; }
int cusparseSetMatType(int *descr, int type) { *descr = type; return 0; }
int cusparseGetMatIndexBase(int *descr) { return 0; }

int cusparseCreateIdentityPermutation(void *handle, int n, int *p) {
    for (int i = 0; i < n; i++) p[i] = i;
    return 0;
}

int cusolverSpCreate(long *handle) { *handle = 1; return 0; }

int cusolverSpXcsrissymHost(void *handle, int m, int count, int *descr, int *starts, int *ends, int *columns,
                            int *result) {
    *result = 10 * *descr + columns[count - 1];
    return 0;
}

int cudnnCreateTensorDescriptor(long *descriptor) { *descriptor = 0x77; return 0; }
