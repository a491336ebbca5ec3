//! Reads C declarations written as Rust: cudarc's `sys` modules, and each library's `declarations.rs`.

use crate::declarations::{Aggregate, CType, Constant, Declarations, Function, Scalar};
use anyhow::{Context, Result, bail, ensure};
use std::path::{Path, PathBuf};
use std::process::Command;
use syn::{Attribute, Expr, Fields, FnArg, ImplItem, Item, Lit, Meta, Pat, ReturnType, Type, UseTree};

/// The oldest release that cudarc describes; what it has may be older still.
pub const OLDEST_VERSION: u32 = 11040;

/// The keywords of Rust that CUDA uses as names.
pub const RUST_KEYWORDS: &[&str] = &["type", "fn", "mod", "in", "ref"];

pub fn source_folder(generator: &Path) -> Result<PathBuf> {
    let mut cargo = Command::new(env!("CARGO"));
    let output = cargo.args(["metadata", "--format-version=1"]).current_dir(generator).output()?;
    ensure!(output.status.success(), "cargo metadata failed: {}", String::from_utf8_lossy(&output.stderr));
    let metadata: serde_json::Value = serde_json::from_slice(&output.stdout)?;
    let mut packages = metadata["packages"].as_array().into_iter().flatten();
    let manifest = packages.find(|package| package["name"] == "cudarc").and_then(|it| it["manifest_path"].as_str());
    Ok(Path::new(manifest.context("cudarc is not among the dependencies")?).with_file_name("src"))
}

/// Adds the source's types as they are in `version`, and its functions of any version.
pub fn read(source: &str, version: u32, into: &mut Declarations) -> Result<()> {
    syn::parse_file(source)?.items.iter().try_for_each(|item| add(item, version, into))
}

fn add(item: &Item, version: u32, into: &mut Declarations) -> Result<()> {
    let current = |attributes: &[Attribute]| {
        let versions = versions(attributes);
        versions.is_empty() || versions.contains(&version)
    };
    match item {
        Item::Fn(item) if item.sig.unsafety.is_some() && !item.sig.ident.to_string().contains("culib") => {
            let name = item.sig.ident.to_string();
            let mut function = function(item).context(name.clone())?;
            // A function whose signature changed is declared once per signature.
            if let Some(other) = into.functions.remove(&name) {
                let since = function.since.min(other.since);
                function = Function { since, ..if current(&item.attrs) { function } else { other } };
            }
            into.functions.insert(name, function);
        }
        Item::Type(item) if current(&item.attrs) => {
            into.aliases.insert(item.ident.to_string(), c_type(&item.ty)?);
        }
        Item::Use(item) if current(&item.attrs) => {
            if let UseTree::Path(path) = &item.tree
                && let UseTree::Rename(rename) = &*path.tree
            {
                into.aliases.insert(rename.rename.to_string(), CType::Named(rename.ident.to_string()));
            }
        }
        Item::Struct(item) if current(&item.attrs) => match &item.fields {
            Fields::Named(fields) => {
                into.aggregates.insert(item.ident.to_string(), aggregate(fields, false, &item.attrs)?);
            }
            // bindgen writes an enum of flags as a tuple struct with associated constants.
            _ => drop(into.enums.insert(item.ident.to_string(), Vec::new())),
        },
        Item::Union(item) if current(&item.attrs) => {
            into.aggregates.insert(item.ident.to_string(), aggregate(&item.fields, true, &item.attrs)?);
        }
        Item::Enum(item) if current(&item.attrs) => {
            let variants = item.variants.iter().filter(|variant| current(&variant.attrs));
            let constants = variants.filter_map(|it| constant(&it.ident, &it.discriminant.as_ref()?.1));
            into.enums.insert(item.ident.to_string(), constants.collect());
        }
        Item::Const(item) if current(&item.attrs) => into.constants.extend(constant(&item.ident, &item.expr)),
        Item::Impl(item) if current(&item.attrs) => {
            let CType::Named(name) = c_type(&item.self_ty)? else { return Ok(()) };
            // Associated constants may stand before their enum, so they are merged later.
            for member in &item.items {
                if let ImplItem::Const(member) = member {
                    into.associated.push((name.clone(), member.ident.to_string(), value_or_name(&member.expr)));
                }
            }
        }
        _ => {}
    }
    Ok(())
}

fn versions(attributes: &[Attribute]) -> Vec<u32> {
    let conditions = attributes.iter().filter_map(|attribute| match &attribute.meta {
        Meta::List(list) if list.path.is_ident("cfg") => Some(list.tokens.to_string()),
        _ => None,
    });
    // cuDNN's features count its own versions.
    let features = conditions.collect::<String>().replace("cudnn-", "cuda-");
    features.split("cuda-").filter_map(|rest| rest.get(..5)?.parse().ok()).collect()
}

fn function(item: &syn::ItemFn) -> Result<Function> {
    let parameters = item.sig.inputs.iter().map(|input| match input {
        FnArg::Typed(typed) => match &*typed.pat {
            Pat::Ident(name) => Ok((c_name(&name.ident), c_type(&typed.ty)?)),
            _ => bail!("a parameter has no name"),
        },
        FnArg::Receiver(_) => bail!("a C function has no receiver"),
    });
    let returns = match &item.sig.output {
        ReturnType::Type(_, returned) => c_type(returned)?,
        ReturnType::Default => CType::Void,
    };
    let since = versions(&item.attrs).into_iter().min().unwrap_or(OLDEST_VERSION);
    Ok(Function { parameters: parameters.collect::<Result<_>>()?, returns, since })
}

fn aggregate(fields: &syn::FieldsNamed, is_union: bool, attributes: &[Attribute]) -> Result<Aggregate> {
    let alignment = attributes.iter().find_map(|attribute| match &attribute.meta {
        Meta::List(list) => list.tokens.to_string().strip_prefix("align")?.trim_matches([' ', '(', ')']).parse().ok(),
        _ => None,
    });
    let fields = fields.named.iter().map(|it| Ok((c_name(it.ident.as_ref().context("no name")?), c_type(&it.ty)?)));
    Ok(Aggregate { fields: fields.collect::<Result<_>>()?, is_union, alignment: alignment.unwrap_or(1) })
}

/// Undoes bindgen's escape of Rust's keywords.
fn c_name(name: &syn::Ident) -> String {
    let name = name.to_string();
    name.strip_suffix('_').filter(|stem| RUST_KEYWORDS.contains(stem)).unwrap_or(&name).to_owned()
}

fn constant(name: &syn::Ident, value: &Expr) -> Option<Constant> {
    Some(Constant { name: name.to_string(), value: value_or_name(value).ok()? as i32, deprecated: false })
}

/// A number, or else the name of the constant that the expression repeats.
fn value_or_name(expression: &Expr) -> Result<i64, String> {
    match expression {
        Expr::Lit(syn::ExprLit { lit: Lit::Int(number), .. }) => number.base10_parse().map_err(|_| String::new()),
        Expr::Unary(negation) => value_or_name(&negation.expr).map(|value| -value),
        Expr::Call(call) if call.args.len() == 1 => value_or_name(&call.args[0]),
        Expr::Path(path) => Err(path.path.segments.last().map(|last| last.ident.to_string()).unwrap_or_default()),
        _ => Err(String::new()),
    }
}

fn c_type(rust: &Type) -> Result<CType> {
    Ok(match rust {
        Type::Ptr(pointer) => {
            CType::Pointer { to: Box::new(c_type(&pointer.elem)?), constant: pointer.const_token.is_some() }
        }
        Type::Array(array) => {
            let length = value_or_name(&array.len).ok().context("an array's length is not a number")?;
            CType::Array(Box::new(c_type(&array.elem)?), length as usize)
        }
        Type::Path(path) => match path.path.segments.last().context("an empty type")?.ident.to_string().as_str() {
            "c_void" => CType::Void,
            "Option" => CType::Callback,
            "c_char" => CType::Scalar(Scalar::Char),
            "c_uchar" | "c_schar" | "u8" | "i8" | "bool" => CType::Scalar(Scalar::Byte),
            "c_ushort" | "c_short" | "u16" | "i16" => CType::Scalar(Scalar::Short),
            "c_uint" | "c_int" | "u32" | "i32" => CType::Scalar(Scalar::Int),
            "c_ulonglong" | "c_longlong" | "u64" | "i64" => CType::Scalar(Scalar::Long),
            "usize" | "isize" => CType::Scalar(Scalar::Word),
            "f32" => CType::Scalar(Scalar::Float),
            "f64" => CType::Scalar(Scalar::Double),
            name => CType::Named(name.to_owned()),
        },
        _ => CType::Named(String::from("a type that C does not have")),
    })
}
