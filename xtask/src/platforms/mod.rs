//! `cargo xtask platforms`: makes a release, and runs its jars on the simulator under other JVMs.

mod jvm;

use std::path::{Path, PathBuf};
use std::time::Instant;

use anyhow::{Result, ensure};
use xshell::{Shell, cmd};

pub use self::jvm::Jvm;
use crate::build::ARTIFACTS;
use crate::java::{self, DOCTOR, NATIVE_ACCESS};
use crate::platform::{Os, Platform};
use crate::{cross, native, release, root, tools};

const EXAMPLES: [&str; 3] = ["DeviceQuery", "VectorAdd", "JuliaSet"];
const COMPILING_EXAMPLES: [&str; 2] = ["Saxpy", "MatrixMultiplyInJava"];
/// It calls NVRTC itself, so no recording can stand in.
const NVRTC_EXAMPLE: &str = "MatrixMultiply";
/// A kernel in Java and array operations.
const PORTABLE_TEST: [&str; 2] = [TEST_RUNNER, "ferrule.recording.PortableProgramsTest"];
const TEST_RUNNER: &str = "ferrule.harness.InProcessRunner";
/// Kernels in Java depend on the JVM's lambdas, its class library and its compiler.
const KERNEL_TESTS: [&str; 5] = [
    "ferrule.lambdas.LanguageTest",
    "ferrule.lambdas.CapturesTest",
    "ferrule.lambdas.FaultTest",
    "ferrule.lambdas.RefusalTest",
    "ferrule.lambdas.GeneratedMethodsTest",
];
/// The tests that depend on the width of a pointer and on the calling convention.
const ROUND_TRIP_TESTS: &str = "ferrule.marshalling";
/// The tests that depend on how a JVM copies arrays. None may start another JVM, which the i386 and arm64 ones cannot.
const COPY_TESTS: [&str; 3] = [
    "ferrule.copy.CopyContentTest#oddSizesAndOffsets",
    "ferrule.copy.CopyContentTest#manyThreadsAtOnce",
    "ferrule.copy.RowCopyTest#everyRowArrivesAndNoGapChanges",
];
/// The object API's own use of addresses, pools and callbacks. These need no NVRTC, and start no JVM either.
const SCOPE_TESTS: [&str; 4] = [
    "ferrule.objects.ScopeTest#typedArraysHoldTheirValuesAndStartAsZeros",
    "ferrule.objects.ScopeTest#waitsTimeOutAndEndWithAnInterrupt",
    "ferrule.objects.PoolTest#memoryIsReusedAndZeroedAgain",
    "ferrule.objects.HostDataTest#filesGoBothWaysAndKeepTheirOtherBytes",
];
const JNI_WARNINGS: [&str; 3] = ["WARNING in native method", "WARNING: JNI", "Warning: Calling other JNI functions"];

pub fn run(sh: &Shell, chosen: &[Jvm]) -> Result<()> {
    let jvms = if chosen.is_empty() { &Jvm::ALL } else { chosen };
    tools::require_programs(sh, &jvms.iter().filter_map(|jvm| jvm.emulator()).collect::<Vec<_>>())?;
    let is_needed = |platform: &Platform| chosen.is_empty() || chosen.iter().any(|jvm| jvm.platform == *platform);
    release::run(sh, &Platform::ALL.into_iter().filter(is_needed).collect::<Vec<_>>())?;

    let folder = root().join("target/platforms");
    sh.remove_path(&folder)?;
    let lib = folder.join("lib");
    java::collect_tests(sh, &lib)?;
    let (jars, recordings) = (sh.read_dir(&lib)?, folder.join("recordings"));
    // Not with the release's jars, which may lack this platform.
    record(sh, &jars, &recordings)?;
    for artifact in ARTIFACTS {
        // Takes the place of the jar for this platform alone.
        sh.copy_file(release::jar(artifact), &lib)?;
    }

    let mut outcomes = Vec::new();
    for &jvm in jvms {
        outcomes.extend(run_under(sh, jvm, &jars, &recordings, &sh.create_dir(folder.join(jvm.name))?)?);
    }
    let failed = outcomes.iter().filter(|&&passed| !passed).count();
    println!("{} passed, {failed} failed", outcomes.len() - failed);
    ensure!(failed == 0, "the logs are in {}", folder.display());
    Ok(())
}

fn example(name: &str) -> (&str, Vec<String>) {
    (name, vec![format!("ferrule.examples.{name}")])
}

/// The programs that need NVRTC or a recording, each with its main class and arguments.
fn compiling_programs() -> impl Iterator<Item = (&'static str, Vec<String>)> {
    COMPILING_EXAMPLES.map(example).into_iter().chain([("kernel-and-sort", PORTABLE_TEST.map(String::from).into())])
}

/// Records them once, under the JDK that builds, for all the other JVMs.
fn record(sh: &Shell, jars: &[PathBuf], folder: &Path) -> Result<()> {
    let (java, class_path, cuda) = (java::tool("java"), java::class_path(jars.to_vec())?, tools::cuda_home(sh, None)?);
    let settings =
        [format!("-Dferrule.cuda.home={}", cuda.display()), format!("-Dferrule.record={}", folder.display())];
    for (_, arguments) in compiling_programs() {
        cmd!(sh, "{java} {NATIVE_ACCESS...} -Dferrule.driver=sim -Dferrule.cache.mib=0")
            .args(&settings)
            .arg("-cp")
            .arg(&class_path)
            .args(arguments)
            .quiet()
            .run()?;
    }
    Ok(())
}

/// Returns whether each program passed.
fn run_under(sh: &Shell, jvm: Jvm, jars: &[PathBuf], recordings: &Path, logs: &Path) -> Result<Vec<bool>> {
    let launcher = jvm.install(sh)?;
    // wine shows this machine's files as drive Z.
    let (drive, separator) = if jvm.platform.os == Os::Windows { ("Z:", ";") } else { ("", ":") };
    let path = |path: &Path| format!("{drive}{}", path.display());
    let class_path = jars.iter().map(|jar| path(jar)).collect::<Vec<_>>().join(separator);
    // These follow the other options, and so take their place.
    let without_nvrtc = [
        "-cp".into(),
        format!("{class_path}{separator}{}", path(recordings)),
        format!("-Dferrule.nvrtc={}", path(&logs.join("no-nvrtc"))),
        "-Dferrule.cache.mib=0".into(),
    ];
    let mut options = vec!["-cp".into(), class_path, "-Xcheck:jni".into(), "-Dferrule.driver=sim".into()];

    let mut programs = vec![("version", vec!["-version".into()]), ("doctor", vec![DOCTOR.into(), "doctor".into()])];
    programs.extend(EXAMPLES.map(example));
    match nvrtc(sh, jvm.platform)? {
        Some(home) => {
            options.push(format!("-Dferrule.cuda.home={}", path(&home)));
            options.push(format!("-Dferrule.cache.dir={}", path(&logs.join("programs"))));
            programs.push(example(NVRTC_EXAMPLE));
            programs.extend(compiling_programs());
            programs.push(("recorded", [&without_nvrtc[..], &PORTABLE_TEST.map(String::from)].concat()));
        }
        None => {
            println!("{:<8} skipped {NVRTC_EXAMPLE}: NVIDIA has no NVRTC for it", jvm.name);
            programs.extend(compiling_programs().map(|(name, main)| (name, [&without_nvrtc[..], &main].concat())));
        }
    }
    let echo = cross::build(sh, jvm.platform, &[native::ECHO])?.join(jvm.platform.cargo_library(native::ECHO));
    options.push(format!("-Dferrule.test.echo={}", path(&echo)));
    options.push("-Dferrule.test.tags=!soak".into());
    let kernels = (jvm.platform == Platform::LINUX_X86_64).then_some(("java-kernels", &KERNEL_TESTS[..]));
    let everywhere = [("round-trip", &[ROUND_TRIP_TESTS][..]), ("copies", &COPY_TESTS), ("scopes", &SCOPE_TESTS)];
    for (name, tests) in everywhere.into_iter().chain(kernels) {
        let arguments = [TEST_RUNNER].iter().chain(tests);
        programs.push((name, arguments.map(ToString::to_string).collect()));
    }

    let _in_logs = sh.push_dir(logs);
    let (command, options) = (&launcher.command, &options);
    let mut outcomes = Vec::new();
    for (name, arguments) in programs {
        let start = Instant::now();
        let output =
            cmd!(sh, "timeout --kill-after=10 900 {command...} {NATIVE_ACCESS...} {options...} {arguments...}")
                .envs(launcher.environment.iter().cloned())
                .ignore_status()
                .output()?;
        let log = String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned();
        sh.write_file(format!("{name}.log"), &log)?;
        let passed = output.status.success() && !has_jni_warning(jvm, &log);
        let (verdict, seconds) = (if passed { "ok" } else { "FAILED" }, start.elapsed().as_secs_f64());
        let detail = log.lines().rfind(|line| line.contains(" passed, ") || line.contains(" version \""));
        println!("{:<8} {verdict:<7} {name:<20} {seconds:5.1} s  {}", jvm.name, detail.unwrap_or(""));
        if !passed {
            // The test runner announces each test with "> ".
            log.lines().filter(|line| !line.starts_with("> ")).take(40).for_each(|line| println!("    {line}"));
        }
        outcomes.push(passed);
    }
    Ok(outcomes)
}

fn has_jni_warning(jvm: Jvm, log: &str) -> bool {
    // Java 8's launcher draws this one itself, before any Java code runs, for each argument of `main`.
    const LAUNCHER: &str = "WARNING in native method: JNI call made without checking exceptions when required to from \
                            CallStaticObjectMethod\n";
    let rest = log.trim_start_matches(LAUNCHER);
    let log = if jvm.name == "java8" && !rest.starts_with('\t') { rest } else { log };
    JNI_WARNINGS.iter().any(|warning| log.contains(warning))
}

fn nvrtc(sh: &Shell, platform: Platform) -> Result<Option<PathBuf>> {
    let wheel_tag = match platform {
        Platform::LINUX_X86_64 => None,
        Platform::LINUX_AARCH64 => Some("manylinux2014_aarch64"),
        Platform::WINDOWS_X86_64 => Some("win_amd64"),
        _ => return Ok(None),
    };
    tools::cuda_home(sh, wheel_tag).map(Some)
}
