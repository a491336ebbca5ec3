package ferrule.loader;

import ferrule.internal.lifetime.Handles;
import ferrule.testing.ChildJvm;
import java.nio.file.Path;
import jcuda.LogLevel;
import jcuda.Pointer;
import jcuda.jcudnn.JCudnn;
import jcuda.jcusolver.JCusolver;
import jcuda.jcusparse.JCusparse;
import jcuda.jcusparse.cusparseHandle;
import jcuda.jcusparse.cusparseSpMMOpPlan;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What a program does not call need not be installed. */
@OnLinuxHost
class PartialInstallationTest {
    @Test
    void theSwitchesNeedNoLibrary() {
        ChildJvm.bare().property("ferrule.cuda.home", "absent").run(Program.class).has("the switches are set",
                "java.lang.UnsatisfiedLinkError: No cuSPARSE was found");
    }

    @Test
    void aDroppedFunctionThrowsAloneAndNamesItsSuccessor(@TempDir Path folder) throws Exception {
        Path library = Libraries.exporting(folder.resolve("libcusparse.so.12"), "cusparseCreate");
        ChildJvm.bare().property("ferrule.driver", "sim").property("ferrule.cusparse", library).run(Program.class)
                .has("java.lang.UnsupportedOperationException", "cusparseSpMMOp", "cusparseSpMM instead", "created 0");
    }

    /** Starts as Apache SystemDS does, even for a script that uses none of these libraries. */
    static final class Program {
        private Program() {
        }

        public static void main(String[] args) {
            JCusparse.setExceptionsEnabled(true);
            JCusparse.setLogLevel(LogLevel.LOG_ERROR);
            JCusolver.setExceptionsEnabled(true);
            JCudnn.setExceptionsEnabled(true);
            System.out.println("the switches are set");
            try {
                JCusparse.cusparseSpMMOp(Handles.assign(new cusparseSpMMOpPlan(), 1, null), new Pointer());
            } catch (UnsatisfiedLinkError e) {
                System.out.println(e);
            } catch (UnsupportedOperationException e) {
                System.out.println(e);
                System.out.println("created " + JCusparse.cusparseCreate(new cusparseHandle()));
            }
        }
    }
}
