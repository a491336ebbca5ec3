//! The libraries that Ferrule binds. A new one is a row here and a file in `overlay/`.

pub struct Library {
    /// Names `overlay/<name>.txt`, `overlay/<name>.rs` and the package `ferrule.internal.<name>`.
    pub name: &'static str,
    /// Starts the names of `<Prefix>Native` (generated) and `<Prefix>Errors` (hand-written).
    pub prefix: &'static str,
    /// The public package, which also names the listing in `jcuda-api/`.
    pub package: &'static str,
    /// The public class that holds the functions.
    pub facade: Option<&'static str>,
    /// The variant of the bridge's `Library`, and the constant of Java's `CudaLibrary`.
    pub opened_as: (&'static str, &'static str),
    /// cudarc's module with the C declarations, and the CUDA version whose types are taken.
    pub cudarc: Option<(&'static str, u32)>,
    /// Whether the package also gets the C enums and constants that JCuda lacks.
    pub all_constants: bool,
    /// NVIDIA's page; `{}` stands for the page that the overlay's section names.
    pub reference: &'static str,
    /// The header against which struct layouts are asserted.
    pub header: Option<&'static str>,
    /// An earlier library whose exports this one calls under names of its own; it then has no native methods.
    pub built_on: Option<&'static str>,
}

const DRIVER: Library = Library {
    name: "driver",
    prefix: "Driver",
    package: "jcuda.driver",
    facade: Some("JCudaDriver"),
    opened_as: ("Driver", "DRIVER"),
    cudarc: Some(("driver", 13000)),
    all_constants: true,
    reference: "https://docs.nvidia.com/cuda/cuda-driver-api/group__{}.html",
    header: Some("cuda.h"),
    built_on: None,
};

const CUBLAS: Library = Library {
    name: "cublas",
    prefix: "Cublas",
    package: "jcuda.jcublas",
    facade: Some("JCublas2"),
    opened_as: ("Cublas", "CUBLAS"),
    cudarc: Some(("cublas", 13000)),
    all_constants: false,
    reference: "https://docs.nvidia.com/cuda/cublas/index.html#{}",
    header: None,
    built_on: None,
};

pub const ALL: &[Library] = &[
    Library { name: "core", package: "jcuda", facade: None, cudarc: None, header: None, ..DRIVER },
    DRIVER,
    Library {
        name: "runtime",
        prefix: "Runtime",
        package: "jcuda.runtime",
        facade: Some("JCuda"),
        cudarc: Some(("runtime", 12060)),
        all_constants: false,
        reference: "https://docs.nvidia.com/cuda/cuda-runtime-api/group__{}.html",
        header: None,
        built_on: Some("driver"),
        ..DRIVER
    },
    Library {
        name: "nvrtc",
        prefix: "Nvrtc",
        package: "jcuda.nvrtc",
        facade: Some("JNvrtc"),
        opened_as: ("Nvrtc", "NVRTC"),
        cudarc: Some(("nvrtc", 13000)),
        all_constants: true,
        reference: "https://docs.nvidia.com/cuda/nvrtc/index.html#{}",
        header: None,
        built_on: None,
    },
    Library {
        name: "nvptxcompiler",
        prefix: "PtxCompiler",
        package: "jcuda.nvptxcompiler",
        facade: Some("JNvPTXCompiler"),
        opened_as: ("NvJitLink", "NVJITLINK"),
        cudarc: None,
        reference: "https://docs.nvidia.com/cuda/ptx-compiler-api/index.html#{}",
        ..CUBLAS
    },
    CUBLAS,
    Library { name: "legacyblas", prefix: "LegacyBlas", facade: Some("JCublas"), ..CUBLAS },
    Library {
        name: "curand",
        prefix: "Curand",
        package: "jcuda.jcurand",
        facade: Some("JCurand"),
        opened_as: ("Curand", "CURAND"),
        cudarc: Some(("curand", 13000)),
        reference: "https://docs.nvidia.com/cuda/curand/group__{}.html",
        ..CUBLAS
    },
    Library {
        name: "cufft",
        prefix: "Cufft",
        package: "jcuda.jcufft",
        facade: Some("JCufft"),
        opened_as: ("Cufft", "CUFFT"),
        cudarc: Some(("cufft", 13000)),
        reference: "https://docs.nvidia.com/cuda/cufft/index.html#{}",
        ..CUBLAS
    },
];

impl Library {
    /// Where rows share a package, each has its own facade, and the first has the other listed classes.
    pub fn generates(&self, class: &str) -> bool {
        let sharing = || ALL.iter().filter(|other| other.package == self.package);
        sharing().next().is_some_and(|first| first.name == self.name) && sharing().all(|it| it.facade != Some(class))
    }

    pub fn internal_package(&self) -> String {
        format!("ferrule.internal.{}", self.name)
    }
}
