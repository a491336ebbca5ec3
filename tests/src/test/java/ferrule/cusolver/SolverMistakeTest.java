package ferrule.cusolver;

import static ferrule.cusolver.Solvers.ok;
import static ferrule.safety.Refusals.assertRefused;
import static ferrule.safety.Refusals.assertStale;
import static ferrule.safety.Refusals.assertWrong;
import static jcuda.cudaDataType.CUDA_R_64F;
import static jcuda.driver.JCudaDriver.*;
import static jcuda.jcublas.cublasFillMode.CUBLAS_FILL_MODE_LOWER;
import static jcuda.jcusolver.JCusolverDn.*;
import static jcuda.jcusolver.JCusolverMg.*;
import static jcuda.jcusolver.JCusolverRf.*;
import static jcuda.jcusolver.JCusolverSp.*;
import static jcuda.jcusolver.cusolverEigRange.CUSOLVER_EIG_RANGE_ALL;
import static jcuda.jcusolver.cusolverEigRange.CUSOLVER_EIG_RANGE_I;
import static jcuda.jcusolver.cusolverEigRange.CUSOLVER_EIG_RANGE_V;
import static jcuda.jcusolver.cusolverStatus.CUSOLVER_STATUS_IRS_PARAMS_NOT_INITIALIZED;
import static jcuda.jcusolver.cusolverStatus.CUSOLVER_STATUS_NOT_INITIALIZED;
import static org.junit.jupiter.api.Assertions.assertEquals;

import ferrule.internal.core.NativeMemory;
import ferrule.internal.lifetime.Handles;
import ferrule.internal.system.Platform;
import ferrule.marshalling.Echo;
import ferrule.math.EchoedLibraries;
import ferrule.testing.Cleanup;
import ferrule.testing.DeviceData;
import ferrule.testing.HostOnly;
import ferrule.testing.WithContext;
import java.lang.reflect.Method;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.function.IntFunction;
import java.util.function.IntSupplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import jcuda.CudaException;
import jcuda.Pointer;
import jcuda.driver.CUdeviceptr;
import jcuda.driver.CUstream;
import jcuda.jcusolver.JCusolver;
import jcuda.jcusolver.cudaLibMgMatrixDesc;
import jcuda.jcusolver.cusolverDnHandle;
import jcuda.jcusolver.cusolverDnIRSParams;
import jcuda.jcusolver.cusolverMgHandle;
import jcuda.jcusolver.cusolverRfHandle;
import jcuda.jcusolver.cusolverSpHandle;
import jcuda.jcusolver.gesvdjInfo;
import jcuda.jcusolver.syevjInfo;
import jcuda.runtime.cudaStream_t;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Each kind of mistake is refused by name before the library, for which the echo stands in, can see it. */
@HostOnly
@WithContext
class SolverMistakeTest {
    private static final int UPLO = CUBLAS_FILL_MODE_LOWER;

    private Pointer memory;

    @BeforeAll
    static void start() {
        EchoedLibraries.start();
    }

    @BeforeEach
    void allocate() {
        memory = DeviceData.zeros(4096);
    }

    @Test
    void aJavaArrayIsNoDeviceMemoryAndDeviceMemoryNoHostParameter() {
        cusolverDnHandle handle = Solvers.dense();
        assertWrong(() -> cusolverDnDpotrf(handle, UPLO, 2, Pointer.to(new double[4]), 2, memory, 8, memory),
                "cusolverDnDpotrf: A is a Java array");
        assertWrong(() -> cusolverDnDpotrf(handle, UPLO, 2, memory, 2, memory, 8, Pointer.to(new int[1])),
                "cusolverDnDpotrf: devInfo is a Java array");
        assertWrong(() -> cusolverDnDsyevdx(handle, 0, CUSOLVER_EIG_RANGE_ALL, UPLO, 2, memory, 2, 0, 0, 0, 0, memory,
                memory, memory, 8, memory), "cusolverDnDsyevdx: meig is device memory");
        assertWrong(() -> cusolverDnXpotrf(handle, null, UPLO, 2, CUDA_R_64F, memory, 2, CUDA_R_64F, memory, 8, memory,
                8, memory), "cusolverDnXpotrf: bufferOnHost is device memory");
    }

    @Test
    void aWorkspaceMayBeNullOnlyWhileItIsEmpty() {
        cusolverDnHandle handle = Solvers.dense();
        for (Pointer none : new Pointer[] {null, new Pointer()}) {
            ok(cusolverDnXpotrf(handle, null, UPLO, 2, CUDA_R_64F, memory, 2, CUDA_R_64F, none, 0, none, 0, memory));
            assertWrong(() -> cusolverDnDpotrf(handle, UPLO, 2, memory, 2, none, 8, memory),
                    "cusolverDnDpotrf: Workspace needs 64 bytes but is the null pointer");
            assertWrong(() -> cusolverDnXpotrf(handle, null, UPLO, 2, CUDA_R_64F, memory, 2, CUDA_R_64F, none, 0, none,
                    8, memory), "cusolverDnXpotrf: bufferOnHost needs 8 bytes but is the null pointer");
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"Dpotrf", "Xpotrf", "Sgetrf", "Xgetrf", "Csytrf", "Zhetrd", "Dsyevj", "Dsygvd", "Chegvj",
        "DsyevjBatched", "DgesvdjBatched"})
    void anInfoThatAKernelWritesMustBeThere(String name) {
        String function = "cusolverDn" + name;
        Method method = Signatures.overloads(function).findAny().get();
        Object[] objects = {Solvers.dense(), memory, new long[1], Handles.assign(new syevjInfo(), 1, null),
            Handles.assign(new gesvdjInfo(), 1, null)};
        Object[] arguments = Stream.of(method.getParameterTypes()).map(type -> type.isPrimitive() ? 1
                : Stream.of(objects).filter(type::isInstance).findAny().orElse(null)).toArray();
        List<String> names = Signatures.namesOf(function);
        Arrays.setAll(arguments, i -> names.get(i).equals("hostwork") ? Pointer.to(new byte[1])
                : names.get(i).equals("info") ? new Pointer() : arguments[i]);
        assertWrong(() -> Signatures.invoke(method, arguments), function, "nfo needs 4 bytes but is the null pointer");
    }

    @Test
    void anIntervalNeedsItsBounds() {
        cusolverDnHandle handle = Solvers.dense();
        IntFunction<Integer> query = range -> cusolverDnXsyevdx_bufferSize(handle, null, 0, range, UPLO, 2, CUDA_R_64F,
                memory, 2, Pointer.to(new double[1]), new Pointer(), 1, 2, new long[1], CUDA_R_64F, memory, CUDA_R_64F,
                new long[1], new long[1]);
        ok(query.apply(CUSOLVER_EIG_RANGE_I));
        assertWrong(() -> query.apply(CUSOLVER_EIG_RANGE_V), "cusolverDnXsyevdx_bufferSize: vu is the null pointer");
    }

    @Test
    void pivotsInJavaMustBeLongEnough() {
        cusolverDnHandle handle = Solvers.dense();
        assertWrong(() -> cusolverDnDSgesv(handle, 4, 1, memory, 4, new int[3], memory, 4, memory, 4, memory, 8,
                new int[1], memory), "cusolverDnDSgesv: dipiv needs 16 bytes but has 12");
        assertWrong(() -> cusolverDnXgetrs(handle, null, 0, 4, 1, CUDA_R_64F, memory, 4, new long[3], CUDA_R_64F,
                memory, 4, memory), "cusolverDnXgetrs: ipiv needs 32 bytes but has 24");
    }

    @Test
    void whatWasDestroyedOrFreedIsRefused() {
        syevjInfo info = new syevjInfo();
        ok(cusolverDnCreateSyevjInfo(info));
        ok(cusolverDnDestroySyevjInfo(info));
        assertStale(() -> cusolverDnXsyevjSetMaxSweeps(info, 1), "cusolverDnXsyevjSetMaxSweeps: info was destroyed");
        cusolverDnHandle handle = new cusolverDnHandle();
        ok(cusolverDnCreate(handle));
        CUdeviceptr freed = new CUdeviceptr();
        cuMemAlloc(freed, 64);
        cuMemFree(freed);
        assertStale(() -> cusolverDnDpotrs(handle, UPLO, 2, 1, memory, 2, freed, 2, memory),
                "cusolverDnDpotrs: B was freed");
        CUstream stream = new CUstream();
        cuStreamCreate(stream, 0);
        ok(cusolverDnSetStream(handle, new cudaStream_t(stream)));
        cuStreamDestroy(stream);
        assertStale(() -> cusolverDnDpotrs(handle, UPLO, 2, 1, memory, 2, memory, 2, memory),
                "cusolverDnDpotrs: the stream");
        ok(cusolverDnDestroy(handle));
        assertStale(() -> cusolverDnDestroy(handle), "cusolverDnDestroy: handle was destroyed");
    }

    /** The echo would answer with success, and the library would crash. */
    @Test
    void aHandleThatWasNeverCreatedGetsAStatus() {
        assertEquals(CUSOLVER_STATUS_NOT_INITIALIZED, cusolverDnDestroy(new cusolverDnHandle()));
        assertEquals(CUSOLVER_STATUS_NOT_INITIALIZED, cusolverDnXsyevjSetTolerance(new syevjInfo(), 1));
        assertEquals(CUSOLVER_STATUS_IRS_PARAMS_NOT_INITIALIZED,
                cusolverDnIRSParamsSetMaxItersInner(new cusolverDnIRSParams(), 1));
        ok(cusolverDnDestroySyevjInfo(new syevjInfo()));
    }

    @Test
    void oneSwitchServesEveryPart() {
        JCusolver.setExceptionsEnabled(true);
        Cleanup.afterTest(() -> JCusolver.setExceptionsEnabled(false));
        Stream.<IntSupplier>of(() -> cusolverDnDestroy(new cusolverDnHandle()),
                () -> cusolverSpDestroy(new cusolverSpHandle()), () -> cusolverRfDestroy(new cusolverRfHandle()),
                () -> cusolverMgDestroy(new cusolverMgHandle())).forEach(call -> assertRefused(CudaException.class,
                        call::getAsInt, "CUSOLVER_STATUS_NOT_INITIALIZED in cusolver", "handle is the null handle"));
    }

    @ParameterizedTest
    @CsvSource({"0 1 3, 0 0 2, 'csrColIndA[2] is 2, but must be from 0 to 1'",
        "0 1 3, -1 0 1, 'csrColIndA[0] is -1, but must be from 0 to 1'",
        "0 1 4, 0 0 1, 'csrRowPtrA[2] is 4, but must be from 1 to 3'",
        "0 2 1, 0 0 1, 'csrRowPtrA[2] is 1, but must be from 2 to 3'",
        "1 2 4, 1 1 2, 'csrRowPtrA[0] is 1, but the matrix''s index base is 0'"})
    void anIndexThatTheCpuWouldFollowOutOfItsArray(String starts, String columns, String problem) {
        assertWrong(() -> cusolverSpXcsrsymrcmHost(Solvers.sparse(), 2, 3, Solvers.descriptor(), ints(starts),
                ints(columns), ints("0 0")), "cusolverSpXcsrsymrcmHost: " + problem);
    }

    @Test
    void aLongMatrixThatCountsFromOneIsCheckedToItsEnd() {
        Echo.always("cusparseGetMatIndexBase", c -> 1);
        Cleanup.afterTest(() -> Echo.always("cusparseGetMatIndexBase", c -> 0));
        int n = 10_000;
        int[] columns = IntStream.rangeClosed(1, n).toArray();
        IntSupplier call = () -> cusolverSpXcsrsymrcmHost(Solvers.sparse(), n, n, Solvers.descriptor(),
                Pointer.to(IntStream.rangeClosed(1, n + 1).toArray()), Pointer.to(columns), Pointer.to(new int[n]));
        ok(call.getAsInt());
        columns[n - 1]++;
        assertWrong(call::getAsInt, "cusolverSpXcsrsymrcmHost: csrColIndA[9999] is 10001");
    }

    @Test
    void aPermutationAndItsWorkspaceAreChecked() {
        Echo.always("cusolverSpXcsrperm_bufferSizeHost", c -> {
            NativeMemory.view(c[9], Integer.BYTES).putInt(40);
            return 0;
        });
        Stream.of("1 0|40|", "1 1|40|p[1] repeats 1", "2 0|40|p[0] is 2", "1 0|39|pBuffer needs 40 bytes but has 39")
                .map(row -> row.split("\\|", -1)).forEach(row -> {
                    IntSupplier call = () -> cusolverSpXcsrpermHost(Solvers.sparse(), 2, 2, 2, Solvers.descriptor(),
                            ints("0 1 2"), ints("0 1"), ints(row[0]), ints("0 1"), null,
                            Pointer.to(new byte[Integer.parseInt(row[1])]));
                    if (row[2].isEmpty()) {
                        ok(call.getAsInt());
                    } else {
                        assertWrong(call::getAsInt, "cusolverSpXcsrpermHost: " + row[2]);
                    }
                });
    }

    @Test
    void theIndicesOfARefactorisationAreChecked() {
        Pointer starts = ints("0 1 2");
        Pointer natural = ints("0 1");
        Pointer values = Pointer.to(new double[2]);
        cusolverRfHandle handle = Solvers.refactorization();
        assertWrong(() -> cusolverRfSetupHost(2, 2, starts, natural, values, 2, starts, ints("0 2"), values, 2, starts,
                natural, values, natural, natural, handle), "cusolverRfSetupHost: h_csrColIndL[1] is 2");
        assertWrong(() -> cusolverRfBatchSetupHost(1, 2, 2, starts, natural, Pointer.to(values), 2, starts, natural,
                values, 2, starts, natural, values, natural, ints("1 2"), handle),
                "cusolverRfBatchSetupHost: h_Q[1] is 2");
    }

    @Test
    void aHandleThatIsNotReadyIsRefused() {
        cusolverMgHandle handle = new cusolverMgHandle();
        cudaLibMgMatrixDesc descriptor = Handles.assign(new cudaLibMgMatrixDesc(), 1, null);
        ok(cusolverMgCreate(handle));
        assertStale(() -> cusolverMgPotrf_bufferSize(handle, UPLO, 2, null, 1, 1, descriptor, CUDA_R_64F, new int[1]),
                "cusolverMgPotrf_bufferSize: handle has no devices");
        assertStale(() -> cusolverRfBatchZeroPivot(Solvers.refactorization(), ints("0")),
                "cusolverRfBatchZeroPivot: handle has no batch");
    }

    @ParameterizedTest
    @CsvSource({"11405, false", "11500, true", "12302, true", "12305, false"})
    void aVersionThatCrashesOnBatchesIsNotCalled(int version, boolean crashes) throws Exception {
        Echo.always("cusolverGetVersion", c -> {
            NativeMemory.view(c[0], Integer.BYTES).putInt(version);
            return 0;
        });
        Cleanup.afterTest(() -> Echo.always("cusolverGetVersion", c -> 0));
        Callable<Integer> call = () -> cusolverRfBatchRefactor(Solvers.refactorization());
        if (crashes && Platform.name().equals("linux-x86_64")) {
            assertRefused(UnsupportedOperationException.class, call::call, "cusolverRfBatchRefactor: cuSOLVER 1");
        } else {
            ok(Echo.expect("cusolverRfBatchRefactor", c -> 0, call));
        }
    }

    private static Pointer ints(String values) {
        return Pointer.to(Stream.of(values.split(" ")).mapToInt(Integer::parseInt).toArray());
    }
}
