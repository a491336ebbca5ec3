package ferrule.internal.runtime;

import java.util.HashMap;
import java.util.Map;
import jcuda.runtime.cudaError;

/** The name and description of each {@code cudaError}, also of those that are newer than JCuda's class. */
final class RuntimeStatuses {
    static final class Entry {
        final String name;
        final String description;

        Entry(String name, String description) {
            this.name = name;
            this.description = description;
        }
    }

    private static final Map<Integer, Entry> BY_STATUS = new HashMap<>();

    static {
        add(0, "no error");
        add(1, "an argument is out of range or does not fit the others");
        add(2, "out of memory");
        add(3, "the driver could not be initialised");
        add(4, "the driver is shutting down");
        add(5, "profiling is switched off, as it is under an external profiler");
        add(6, "the profiler was not initialised");
        add(7, "the profiler runs already");
        add(8, "the profiler is stopped already");
        add(9, "the device cannot run a launch of this shape");
        add(12, "a pitch is smaller than a row, or too large");
        add(13, "no such symbol");
        add(16, "not a host pointer");
        add(17, "not a device pointer");
        add(18, "not a texture");
        add(19, "the texture is not bound");
        add(20, "no array or texture has elements of this format");
        add(21, "the kind of copy is unknown or does not fit its ends");
        add(22, "a constant has no address");
        add(23, "a texture could not be read");
        add(24, "the texture is bound to nothing");
        add(25, "a wait failed");
        add(26, "linear filtering needs a texture that reads as floats");
        add(27, "the read mode does not suit the format of the elements");
        add(28, "emulated and real execution were mixed");
        add(31, "the function is not implemented");
        add(32, "a device address does not fit in 32 bits");
        add(34, "the driver that was loaded is a stub for linking");
        add(35, "the driver is too old for this runtime");
        add(36, "this call needs a newer driver");
        add(37, "not a surface");
        add(43, "two variables have one name");
        add(44, "two textures have one name");
        add(45, "two surfaces have one name");
        add(46, "the device is held by another process or closed to computing");
        add(49, "the runtime cannot work in the current context");
        add(52, "the launch has no configuration");
        add(53, "an earlier launch failed");
        add(65, "launches from kernels are nested too deeply");
        add(66, "a kernel launched from a kernel uses a texture of file scope");
        add(67, "a kernel launched from a kernel uses a surface of file scope");
        add(68, "a kernel synchronised at too deep a level of nesting");
        add(69, "too many launches from kernels are pending");
        add(98, "the kernel is missing or was built for another device");
        add(100, "no CUDA device was found");
        add(101, "no such device, or it cannot do this");
        add(102, "the device has no valid licence");
        add(103, "the driver failed its self-test");
        add(127, "the runtime could not start");
        add(200, "the module image is malformed");
        add(201, "the thread has no usable context");
        add(205, "the resource could not be mapped");
        add(206, "the resource could not be unmapped");
        add(207, "a mapped array cannot be destroyed");
        add(208, "the resource is mapped already");
        add(209, "the module has no code for this device");
        add(210, "the resource is acquired already");
        add(211, "the resource is not mapped");
        add(212, "the mapped resource is not an array");
        add(213, "the mapped resource is not linear memory");
        add(214, "device memory has an error that ECC cannot correct");
        add(215, "the device does not have this limit");
        add(216, "another thread is using the device exclusively");
        add(217, "these devices cannot reach each other's memory");
        add(218, "the PTX did not compile");
        add(219, "the thread has no usable graphics context");
        add(220, "an NVLink error could not be corrected");
        add(221, "the driver's PTX compiler is missing");
        add(222, "the PTX is newer than the driver");
        add(223, "compiling PTX is switched off");
        add(224, "the device does not have this execution affinity");
        add(225, "cudaErrorUnsupportedDevSideSync", "the device cannot synchronise from within a kernel");
        add(226, "cudaErrorContained", "the device stopped after a fault that it contained");
        add(300, "the kernel source is malformed");
        add(301, "the file was not found");
        add(302, "a symbol of a shared object is unresolved");
        add(303, "a shared object failed to initialise");
        add(304, "a call to the operating system failed");
        add(400, "a handle does not refer to a suitable object");
        add(401, "the object is in the wrong state for this call");
        add(402, "cudaErrorLossyQuery", "this form of the query would leave out part of the answer");
        add(500, "nothing has this name");
        add(600, "the work has not finished yet");
        add(700, "a kernel used an address outside its memory");
        add(701, "the launch needs more registers or other resources than there are");
        add(702, "a kernel ran longer than the device allows");
        add(703, "the launch uses an incompatible texturing mode");
        add(704, "access to the peer is enabled already");
        add(705, "access to the peer is not enabled");
        add(708, "the setting cannot change once the context has started");
        add(709, "the context was destroyed");
        add(710, "an assertion failed in a kernel");
        add(711, "the device cannot have more peers");
        add(712, "the host memory is registered already");
        add(713, "the host memory is not registered");
        add(714, "a kernel overran or corrupted its stack");
        add(715, "a kernel ran an illegal instruction");
        add(716, "a kernel used a misaligned address");
        add(717, "a kernel used an address of the wrong memory space");
        add(718, "a kernel jumped outside its code");
        add(719, "a kernel failed");
        add(720, "the cooperative launch has more blocks than can run at once");
        add(721, "cudaErrorTensorMemoryLeak", "a kernel ended without freeing its tensor memory");
        add(800, "the operation is not allowed here");
        add(801, "the device or system cannot do this");
        add(802, "the system is not ready for CUDA work");
        add(803, "the driver's kernel module and library have different versions");
        add(804, "this device cannot use the forward-compatibility driver");
        add(805, "the MPS server could not be reached");
        add(806, "a request to the MPS server failed");
        add(807, "the MPS server is not ready");
        add(808, "the MPS server cannot take more clients");
        add(809, "the MPS server cannot take more connections");
        add(810, "the MPS server ended this client");
        add(811, "launches from kernels are not available here");
        add(812, "two versions of launching from kernels were mixed");
        add(900, "the call is not allowed while a stream is capturing");
        add(901, "an earlier error spoilt the capture");
        add(902, "the call would join two separate captures");
        add(903, "the capture was begun in another stream");
        add(904, "a stream that forked from the capture has not joined it again");
        add(905, "the call would tie captured work to work outside the capture");
        add(906, "the call would tie captured work to the legacy stream");
        add(907, "the event was last recorded in a capture");
        add(908, "another thread began the capture");
        add(909, "the wait timed out");
        add(910, "the graph differs too much from the one that was instantiated");
        add(911, "a device outside CUDA reported an error");
        add(912, "the device cannot run clusters of this size");
        add(913, "cudaErrorFunctionNotLoaded", "the kernel is not loaded");
        add(914, "cudaErrorInvalidResourceType", "a resource is of the wrong type");
        add(915, "cudaErrorInvalidResourceConfiguration", "the resources are too few or unsuitable");
        add(999, "the driver failed for an unknown reason");
        add(10000, "a driver call failed");
    }

    private RuntimeStatuses() {
    }

    private static void add(int status, String description) {
        add(status, cudaError.stringFor(status), description);
    }

    private static void add(int status, String name, String description) {
        BY_STATUS.put(status, new Entry(name, description));
    }

    /** Null for an unknown status. */
    static Entry find(int status) {
        return BY_STATUS.get(status);
    }
}
