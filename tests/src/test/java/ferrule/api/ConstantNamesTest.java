package ferrule.api;

import static org.junit.jupiter.api.Assertions.assertEquals;

import jcuda.driver.CUevent_flags;
import jcuda.driver.CUgraphicsRegisterFlags;
import jcuda.driver.CUmemAttach_flags;
import jcuda.driver.CUresult;
import jcuda.driver.CUstreamWaitValue_flags;
import org.junit.jupiter.api.Test;

class ConstantNamesTest {
    @Test
    void combinedFlagsAreListedFromTheLowestBit() {
        assertEquals("CU_EVENT_DEFAULT", CUevent_flags.stringFor(0));
        assertEquals("CU_EVENT_DISABLE_TIMING", CUevent_flags.stringFor(2));
        assertEquals("CU_EVENT_BLOCKING_SYNC CU_EVENT_DISABLE_TIMING CU_EVENT_INTERPROCESS",
                CUevent_flags.stringFor(7));
        assertEquals("CU_GRAPHICS_REGISTER_FLAGS_READ_ONLY CU_GRAPHICS_REGISTER_FLAGS_TEXTURE_GATHER",
                CUgraphicsRegisterFlags.stringFor(9));
    }

    @Test
    void aConstantOfSeveralBitsKeepsItsNameBesideAFlag() {
        assertEquals("CU_STREAM_WAIT_VALUE_NOR CU_STREAM_WAIT_VALUE_FLUSH",
                CUstreamWaitValue_flags.stringFor(1 << 30 | 3));
    }

    @Test
    void whatHasNoNameIsInvalid() {
        assertEquals("INVALID CUresult: -5", CUresult.stringFor(-5));
        assertEquals("INVALID CUevent_flags: 9", CUevent_flags.stringFor(9));
        assertEquals("INVALID CUevent_flags: -1", CUevent_flags.stringFor(-1));
        assertEquals("INVALID CUmemAttach_flags: 0", CUmemAttach_flags.stringFor(0));
    }
}
