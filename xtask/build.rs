//! Hands xtask Ferrule's version, which is set in the parent POM alone.

const POM: &str = "../java/pom.xml";

fn main() {
    let pom = std::fs::read_to_string(POM).expect("the checkout has the parent POM");
    let (version, _) = pom
        .split_once("<revision>")
        .and_then(|(_, rest)| rest.split_once("</revision>"))
        .expect("the parent POM has the property `revision`");
    println!("cargo::rerun-if-changed={POM}");
    println!("cargo::rustc-env=FERRULE_VERSION={}", version.trim());
}
