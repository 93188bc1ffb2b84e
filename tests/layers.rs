//! The layers of `src`: which module may use which.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::Path;

use syn::punctuated::Punctuated;
use syn::visit::{self, Visit};

/// From the lowest up. A module may use those in earlier rows, and only the execution core shares a row.
const ORDER: &[&[&str]] = &[
    &["base::calendar"],
    &["base::cpu"],
    &["base::config"],
    &["base::counters"],
    &["base::output"],
    &["base::library"],
    &["base::memory"],
    &["objects::metadata"],
    &["objects::heap"],
    &["objects::jdk"],
    &["objects::thread"],
    &["gc"],
    &[
        "execution::debugging",
        "execution::hooks",
        "execution::interpreter",
        "execution::invoke",
        "execution::loading",
        "execution::redefinition",
        "execution::runtime",
        "execution::tiering",
    ],
    &["services::natives"],
    &["services::jni"],
    &["services::instrument"],
    &["services::jvmti"],
    &["services::diagnostics"],
    &["addons::cache"],
    &["addons::inspect"],
    &["lifecycle::vm"],
    &["lifecycle::launcher"],
    &["lifecycle::creation"],
    &["embed"],
];

/// The row and the name of the module that holds a path.
fn module_of(path: &[String]) -> Option<(usize, &'static str)> {
    let path = path.join("::") + "::";
    let mut modules = ORDER.iter().enumerate().flat_map(|(row, names)| names.iter().map(move |name| (row, *name)));
    modules.find(|(_, name)| path.starts_with(&format!("{name}::")))
}

/// What one file defines and uses.
#[derive(Default)]
struct Source {
    /// The module being visited, from the crate's root.
    scope: Vec<String>,
    paths: Vec<Vec<String>>,
    types: BTreeSet<String>,
    /// Each method's type and name, which ends in its number of arguments. A trait's methods have no type here.
    methods: Vec<(Option<String>, String)>,
    calls: BTreeSet<String>,
}

impl Source {
    fn parse(file: &str, text: &str) -> Source {
        let scope = file.trim_end_matches(".rs").split('/').filter(|part| *part != "mod").map(String::from).collect();
        let mut source = Source { scope, ..Source::default() };
        source.visit_file(&syn::parse_file(text).unwrap());
        source
    }

    fn add_path(&mut self, path: &[String]) {
        let ups = path.iter().take_while(|part| *part == "super").count();
        if path[0] == "crate" {
            self.paths.push(path[1..].to_vec());
        } else if ups > 0 {
            self.paths.push([&self.scope[..self.scope.len() - ups], &path[ups..]].concat());
        }
    }

    fn add_use(&mut self, prefix: &[String], tree: &syn::UseTree) {
        let with = |ident: &syn::Ident| [prefix, &[ident.to_string()]].concat();
        match tree {
            syn::UseTree::Path(path) => self.add_use(&with(&path.ident), &path.tree),
            syn::UseTree::Name(name) => self.add_path(&with(&name.ident)),
            syn::UseTree::Rename(rename) => self.add_path(&with(&rename.ident)),
            syn::UseTree::Glob(_) => self.add_path(prefix),
            syn::UseTree::Group(group) => group.items.iter().for_each(|item| self.add_use(prefix, item)),
        }
    }
}

impl Visit<'_> for Source {
    fn visit_item_mod(&mut self, item: &syn::ItemMod) {
        self.scope.push(item.ident.to_string());
        visit::visit_item_mod(self, item);
        self.scope.pop();
    }

    fn visit_item_use(&mut self, item: &syn::ItemUse) {
        self.add_use(&[], &item.tree);
    }

    /// The path in `pub(super)` is no import.
    fn visit_visibility(&mut self, _: &syn::Visibility) {}

    fn visit_path(&mut self, path: &syn::Path) {
        let parts: Vec<String> = path.segments.iter().map(|segment| segment.ident.to_string()).collect();
        self.add_path(&parts);
        if let [.., ty, method] = &parts[..]
            && ty.starts_with(char::is_uppercase)
        {
            self.calls.insert(format!("{ty}::{method}"));
        }
        visit::visit_path(self, path);
    }

    fn visit_macro(&mut self, call: &syn::Macro) {
        let arguments = call.parse_body_with(Punctuated::<syn::Expr, syn::Token![,]>::parse_terminated);
        for argument in arguments.iter().flatten() {
            self.visit_expr(argument);
        }
        visit::visit_macro(self, call);
    }

    fn visit_item(&mut self, item: &syn::Item) {
        match item {
            syn::Item::Struct(item) => _ = self.types.insert(item.ident.to_string()),
            syn::Item::Enum(item) => _ = self.types.insert(item.ident.to_string()),
            syn::Item::Type(item) => _ = self.types.insert(item.ident.to_string()),
            syn::Item::Impl(item) => {
                let ty = match &*item.self_ty {
                    syn::Type::Path(ty) if item.trait_.is_none() => ty.path.segments.last(),
                    _ => None,
                };
                for member in &item.items {
                    if let syn::ImplItem::Fn(method) = member {
                        let name = match method.sig.receiver() {
                            Some(_) => format!("{}/{}", method.sig.ident, method.sig.inputs.len() - 1),
                            None => method.sig.ident.to_string(),
                        };
                        self.methods.push((ty.map(|ty| ty.ident.to_string()), name));
                    }
                }
            }
            _ => {}
        }
        visit::visit_item(self, item);
    }

    fn visit_expr_method_call(&mut self, call: &syn::ExprMethodCall) {
        if !call.args.last().is_some_and(is_memory_order) {
            self.calls.insert(format!("{}/{}", call.method, call.args.len()));
        }
        visit::visit_expr_method_call(self, call);
    }
}

/// An atomic's `load` must not be taken for a method of the VM's own.
fn is_memory_order(argument: &syn::Expr) -> bool {
    let syn::Expr::Path(argument) = argument else { return false };
    let last = &argument.path.segments[argument.path.segments.len() - 1].ident;
    ["Relaxed", "Acquire", "SeqCst", "order"].iter().any(|name| last == name)
}

fn read_sources(folder: &Path, root: &Path, sources: &mut BTreeMap<String, Source>) {
    for entry in fs::read_dir(folder).unwrap() {
        let path = entry.unwrap().path();
        let file = path.strip_prefix(root).unwrap().to_str().unwrap().to_owned();
        if path.is_dir() {
            read_sources(&path, root, sources);
        } else if file.ends_with(".rs") {
            let source = Source::parse(&file, &fs::read_to_string(&path).unwrap());
            // The crate's roots and each layer's `mod.rs` only list modules.
            let is_list = file.matches('/').count() == 1 && file.ends_with("/mod.rs") && !file.starts_with("gc/");
            if !is_list && file != "lib.rs" && file != "main.rs" && !file.starts_with("tests/") {
                sources.insert(file, source);
            }
        }
    }
}

fn violations(sources: &BTreeMap<String, Source>) -> Vec<String> {
    let mut found = Vec::new();
    let home = |source: &Source| module_of(&source.scope).unwrap_or_else(|| panic!("{:?} has no row", source.scope));
    for (file, source) in sources {
        let (row, module) = home(source);
        for path in &source.paths {
            if module_of(path).is_none_or(|(other, _)| other > row) {
                found.push(format!("{file} uses {}", path.join("::")));
            }
        }
        if module != "objects::thread" && source.methods.iter().any(|(ty, _)| ty.as_deref() == Some("Thread")) {
            found.push(format!("{file} adds methods to Thread"));
        }
        // A method that a higher module adds to a lower one's type needs no import, so it is known by its name.
        let (lower, higher): (Vec<_>, Vec<_>) = sources.values().partition(|other| home(other).0 <= row);
        let is_visible_type = |ty: &String| lower.iter().any(|other| other.types.contains(ty));
        let is_visible = |name: &String| lower.iter().any(|other| other.methods.iter().any(|(_, own)| own == name));
        for other in &higher {
            let is_own_type = |ty: &String| higher.iter().any(|it| home(it) == home(other) && it.types.contains(ty));
            for (ty, name) in &other.methods {
                if let Some(ty) = ty
                    && (source.calls.contains(&format!("{ty}::{name}"))
                        || source.calls.contains(name) && !is_visible(name))
                    && is_visible_type(ty)
                    && !is_own_type(ty)
                {
                    found.push(format!("{file} calls {ty}::{name} of {}", home(other).1));
                }
            }
        }
    }
    found
}

#[test]
fn every_import_points_down() {
    let (root, mut sources) = (Path::new(env!("CARGO_MANIFEST_DIR")).join("src"), BTreeMap::new());
    read_sources(&root, &root, &mut sources);
    assert!(sources.len() > 100);
    assert_eq!(violations(&sources), [""; 0]);
}

#[test]
fn each_way_of_reaching_up_is_found() {
    let check = |text: &str| {
        let files = [
            ("objects/heap/object.rs", text),
            ("objects/metadata/class.rs", "struct Class;"),
            ("execution/loading/link.rs", "impl Class { fn link(&self) {} }"),
        ];
        violations(&files.iter().map(|(file, text)| (file.to_string(), Source::parse(file, text))).collect()).len()
    };
    assert_eq!(check("use crate::objects::metadata::Class; use super::place;"), 0);
    assert_eq!(check("use crate::{base::memory, gc::collect};"), 1);
    assert_eq!(check("use super::super::thread::Thread;"), 1);
    assert_eq!(check("use crate::execution;"), 1);
    assert_eq!(check("fn f() { assert!(crate::gc::epoch() > 0); }"), 1);
    assert_eq!(check("fn f(class: Class) { class.link() }"), 1);
    assert_eq!(check("impl Thread { fn allocate(&self) {} }"), 1);
}
