//! Downloads, kept in `target/tools`.

use std::env;
use std::fs::File;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use xshell::{Shell, cmd};

use crate::root;

/// Returns the tool's folder, after having `fill` make it if it is missing or was made from another `recipe`.
pub fn cached(sh: &Shell, name: &str, recipe: &str, fill: impl FnOnce(&Path) -> Result<()>) -> Result<PathBuf> {
    let tools = sh.create_dir(root().join("target/tools"))?;
    let lock = File::create(tools.join(format!("{name}.lock")))?;
    lock.lock()?;
    let folder = tools.join(name);
    let stamp = folder.join(".recipe");
    if sh.read_file(&stamp).ok().as_deref() != Some(recipe) {
        sh.remove_path(&folder)?;
        fill(&folder).with_context(|| format!("cannot set up {}", folder.display()))?;
        sh.write_file(stamp, recipe)?;
    }
    Ok(folder)
}

/// Unpacks the wheels that `xtask/requirements/<set>.txt` pins: this machine's, or those with the platform `tag`.
pub fn wheels(sh: &Shell, set: &str, tag: Option<&str>) -> Result<PathBuf> {
    let requirements = root().join(format!("xtask/requirements/{set}.txt"));
    let name = tag.map_or(set.to_owned(), |tag| format!("{set}-{tag}"));
    cached(sh, &name, &sh.read_file(&requirements)?, |folder| {
        let python = if cfg!(windows) { "python" } else { "python3" };
        let platform = tag.map(|tag| format!("--platform={tag}"));
        cmd!(sh, "{python} -m pip install --quiet --no-deps --no-compile --only-binary=:all: {platform...}")
            .env("PIP_ROOT_USER_ACTION", "ignore")
            .arg("--target")
            .arg(folder)
            .arg("--requirement")
            .arg(&requirements)
            .run()
            .context("this download needs Python 3 with pip (on Debian and Ubuntu: apt-get install python3-pip)")
    })
}

/// A folder with NVRTC 13, nvJitLink and NVIDIA's headers, fit for `-Dferrule.cuda.home`.
pub fn cuda_home(sh: &Shell, tag: Option<&str>) -> Result<PathBuf> {
    Ok(wheels(sh, "cuda13", tag)?.join("nvidia/cu13"))
}

/// Installs one package of conda-forge, such as `openjdk=8.0.472`, without its dependencies.
pub fn conda(sh: &Shell, platform: &str, package: &str) -> Result<PathBuf> {
    cached(sh, &format!("{}-{platform}", package.replace('=', "-")), package, |folder| {
        cmd!(sh, "micromamba create --quiet --yes --no-deps --override-channels --channel conda-forge")
            .args(["--platform", platform, package, "--prefix"])
            .arg(folder)
            .run()
            .context("this download needs micromamba: https://mamba.readthedocs.io")
    })
}

/// Takes programs with their Debian packages, and fails with the one command that installs those that are missing.
pub fn require_programs(sh: &Shell, programs: &[(String, String)]) -> Result<()> {
    let path = sh.var_os("PATH").unwrap_or_default();
    let missing: Vec<_> = programs
        .iter()
        .filter(|(program, _)| !env::split_paths(&path).any(|folder| folder.join(program).is_file()))
        .map(|(_, package)| package.as_str())
        .collect();
    ensure!(missing.is_empty(), "tools are missing. Run:\n\n    sudo apt-get install {}", missing.join(" "));
    Ok(())
}
