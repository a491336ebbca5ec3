// Stands in for a profiler: NVTX loads it, and it prints each mark and range.

#define NVTX_NO_IMPL
#include <nvtx3/nvToolsExt.h>
#include <stdio.h>

static int depth;

static void mark(const char *message) {
    dprintf(1, "mark %s\n", message);
}

static int push(const char *message) {
    dprintf(1, "push %s\n", message);
    return depth++;
}

static int pop(void) {
    dprintf(1, "pop\n");
    return --depth;
}

static nvtxRangeId_t start(const char *message) {
    dprintf(1, "start %s\n", message);
    return 1ULL << 40;
}

static void end(nvtxRangeId_t id) {
    dprintf(1, "end %llx\n", (unsigned long long) id);
}

int InitializeInjectionNvtx2(NvtxGetExportTableFunc_t exports) {
    const NvtxExportTableCallbacks *callbacks = exports(NVTX_ETID_CALLBACKS);
    NvtxFunctionTable table;
    unsigned size;
    if (!callbacks->GetModuleFunctionTable(NVTX_CB_MODULE_CORE, &table, &size)) {
        return 0;
    }
    *table[NVTX_CBID_CORE_MarkA] = (NvtxFunctionPointer) mark;
    *table[NVTX_CBID_CORE_RangePushA] = (NvtxFunctionPointer) push;
    *table[NVTX_CBID_CORE_RangePop] = (NvtxFunctionPointer) pop;
    *table[NVTX_CBID_CORE_RangeStartA] = (NvtxFunctionPointer) start;
    *table[NVTX_CBID_CORE_RangeEnd] = (NvtxFunctionPointer) end;
    return 1;
}
