//! Writes every `generated` folder of the project, or with `--check` fails if one is out of date.

mod cudarc;
mod declarations;
mod emit;
mod inputs;
mod layout;
mod libraries;
mod listing;
mod model;
mod output;
mod overlay;

use anyhow::{Context, Result, bail};
use std::path::PathBuf;

fn main() -> Result<()> {
    let check = match std::env::args().skip(1).collect::<Vec<_>>().as_slice() {
        [] => false,
        [flag] if flag == "--check" => true,
        _ => bail!("usage: ferrule-codegen [--check]"),
    };
    // Read at each run, since cargo does not compile the generator again for a checkout that was moved or copied.
    let generator = &PathBuf::from(std::env::var_os("CARGO_MANIFEST_DIR").context("run `cargo xtask codegen`")?);
    let root = generator.ancestors().nth(2).context("the generator is not in the workspace")?;
    let cudarc = cudarc::source_folder(generator)?;
    let libraries = libraries::read_all(&generator.join("libraries"))?;
    let mut models = Vec::new();
    for library in &libraries {
        let inputs = inputs::read(library, &libraries, &cudarc);
        let model = inputs.and_then(|inputs| model::Model::build(library, inputs, &models));
        models.push(model.with_context(|| format!("libraries/{}", library.name))?);
    }
    let files = emit::all(&models, root)?;
    if check { files.check(root) } else { files.write(root) }
}
