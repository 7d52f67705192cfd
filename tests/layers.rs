//! Each layer of `src/` imports only those that `lib.rs` declares after it.

#![allow(clippy::unwrap_used, reason = "a test fails by panicking")]

use std::path::{Path, PathBuf};

#[test]
fn no_layer_imports_one_above_it() {
    let src = Path::new(env!("CARGO_MANIFEST_DIR")).join("src");
    let lib = std::fs::read_to_string(src.join("lib.rs")).unwrap();
    let declared = lib.lines().map(|line| line.trim_start_matches("pub "));
    let layers: Vec<_> =
        declared.filter_map(|line| line.strip_prefix("mod ")?.strip_suffix(';')).collect();
    let (mut checked, mut upward) = (0, Vec::new());
    for file in rust_files(&src) {
        let path = file.strip_prefix(&src).unwrap().with_extension("");
        let module: Vec<_> = path.iter().filter(|part| *part != "mod").collect();
        if module[0] == "lib" || module[0] == "main" {
            continue;
        }
        let own = layers.iter().position(|layer| module[0] == *layer).unwrap();
        for name in names_from_root(&std::fs::read_to_string(&file).unwrap(), module.len()) {
            checked += 1;
            if !layers[own..].contains(&name) {
                upward.push(format!("{} uses crate::{name}", file.display()));
            }
        }
    }
    assert!(checked > 0);
    assert!(upward.is_empty(), "{upward:#?}");
}

#[test]
fn every_way_to_the_root_is_seen() {
    let source = "use crate::cli::Output; use crate::{net::{self, a}, server};
                  use super::sibling; super::super::client::ask();";
    assert_eq!(names_from_root(source, 2), ["cli", "net", "server", "client"]);
}

/// What a module at this depth takes from the crate's root.
fn names_from_root(source: &str, depth: usize) -> Vec<&str> {
    let code = source.split("#[cfg(test)]\nmod tests {").next().unwrap();
    let by_super = "super::".repeat(depth);
    let paths = source.split("crate::").skip(1).chain(code.split(&by_super).skip(1));
    paths.flat_map(first_segments).collect()
}

/// The first name of a path, or of each path in a `{…}` group.
fn first_segments(path: &str) -> Vec<&str> {
    let name_at = |at: usize| {
        path[at..].trim_start().split(|c: char| !c.is_alphanumeric() && c != '_').next().unwrap()
    };
    if !path.starts_with('{') {
        return vec![name_at(0)];
    }
    let (mut names, mut depth) = (Vec::new(), 0);
    for (at, c) in path.char_indices() {
        depth += i32::from(c == '{') - i32::from(c == '}');
        match (depth, c) {
            (0, _) => break,
            (1, '{' | ',') => names.extend(Some(name_at(at + 1)).filter(|name| !name.is_empty())),
            _ => {}
        }
    }
    names
}

fn rust_files(path: &Path) -> Vec<PathBuf> {
    match std::fs::read_dir(path) {
        Ok(folder) => folder.flat_map(|entry| rust_files(&entry.unwrap().path())).collect(),
        Err(_) if path.extension().is_some_and(|it| it == "rs") => vec![path.to_owned()],
        Err(_) => Vec::new(),
    }
}
