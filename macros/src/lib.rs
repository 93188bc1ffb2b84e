//! The `#[native]` attribute, which binds a typed Rust function to methods of the JDK.

use proc_macro::TokenStream;
use quote::quote;
use syn::parse::{Parse, ParseStream};
use syn::punctuated::Punctuated;
use syn::{Error, FnArg, Ident, ItemFn, LitInt, LitStr, ReturnType, Token, Type, parse_macro_input};

/// Binds a function to each method named, as in `"java/lang/Object.hashCode()I"`.
///
/// The function takes `&Thread`, then the receiver if there is one, then the method's parameters. Their types
/// and its result are checked against the descriptor at compile time. A method that has bytecode is replaced.
/// A name may be followed by the JDKs that it applies to: `since 21`, `before 25` or both.
///
/// A function that leaves out `&Thread` is a *leaf*, which optimised code calls without a frame. It may write only the
/// elements of primitive arrays. If it fails, it is called again with a frame, so it must fail before it writes.
/// A leaf whose input may be long takes a `Pacer` first.
#[proc_macro_attribute]
pub fn native(attribute: TokenStream, item: TokenStream) -> TokenStream {
    let methods = parse_macro_input!(attribute with Punctuated::<Target, Token![,]>::parse_terminated);
    let function = parse_macro_input!(item as ItemFn);
    let bindings = methods.iter().map(|method| binding(method, &function).unwrap_or_else(Error::into_compile_error));
    // A leaf is for short inputs, where a second call would show.
    let inline = (!takes_thread(&function)).then(|| quote!(#[inline(always)]));
    quote!(#inline #function #(#bindings)*).into()
}

fn takes_thread(function: &ItemFn) -> bool {
    matches!(function.sig.inputs.first(), Some(FnArg::Typed(input)) if matches!(*input.ty, Type::Reference(_)))
}

fn takes_pacer(function: &ItemFn) -> bool {
    let Some(FnArg::Typed(input)) = function.sig.inputs.first() else { return false };
    matches!(&*input.ty, Type::Path(ty) if ty.path.is_ident("Pacer"))
}

struct Target {
    method: LitStr,
    /// Calls that narrow a `Releases`.
    bounds: proc_macro2::TokenStream,
}

impl Parse for Target {
    fn parse(input: ParseStream<'_>) -> syn::Result<Self> {
        let method = input.parse()?;
        let mut bounds = proc_macro2::TokenStream::new();
        while input.peek(Ident) {
            let bound: Ident = input.parse()?;
            let release: LitInt = input.parse()?;
            bounds.extend(quote!(.#bound(#release)));
        }
        Ok(Self { method, bounds })
    }
}

fn binding(Target { method, bounds }: &Target, function: &ItemFn) -> syn::Result<proc_macro2::TokenStream> {
    let text = method.value();
    let malformed = || Error::new(method.span(), "expected \"package/Class.method(parameters)result\"");
    let (path, descriptor) = text.split_at(text.find('(').ok_or_else(malformed)?);
    let (class, name) = path.split_once('.').ok_or_else(malformed)?;
    let (mut tags, result) = tags(descriptor).ok_or_else(malformed)?;

    let inputs = function.sig.inputs.iter();
    let mut types: Vec<_> =
        inputs.filter_map(|input| if let FnArg::Typed(input) = input { Some(&*input.ty) } else { None }).collect();
    let (takes_thread, takes_pacer) = (takes_thread(function), takes_pacer(function));
    if takes_thread || takes_pacer {
        types.remove(0);
    }
    let has_receiver = types.len() == tags.len() + 1;
    if has_receiver {
        tags.insert(0, b'L');
    } else if types.len() != tags.len() {
        return Err(Error::new(method.span(), "the function's parameters do not match the descriptor's"));
    }
    let slots: Vec<u16> = tags
        .iter()
        .scan(0, |next, tag| Some(std::mem::replace(next, *next + if b"JD".contains(tag) { 2 } else { 1 })))
        .collect();
    let output = match &function.sig.output {
        ReturnType::Default => quote!(()),
        ReturnType::Type(_, ty) => quote!(#ty),
    };
    let ident = &function.sig.ident;
    let thread = takes_thread.then(|| quote!(thread,)).or(takes_pacer.then(|| quote!(Pacer::new(Some(thread)),)));
    let leaf = if takes_thread { quote!(None) } else { leaf_entry(ident, takes_pacer, &slots) };
    Ok(quote! {
        const _: () = {
            use crate::services::natives::binding::{Argument, Returned};
            use crate::execution::runtime::native_table::{NATIVES, Native};
            #(assert!(<#types as Argument>::TAG == #tags, concat!("a parameter's type does not match ", #method));)*
            assert!(<#output as Returned>::TAG == #result, concat!("the result's type does not match ", #method));

            unsafe extern "C" fn entry(context: &rvm_abi::layout::Context, _arguments: usize) -> rvm_abi::calls::Outcome {
                // SAFETY: both tiers pass their thread's context.
                #[allow(unused_variables, reason = "a leaf may have no arguments")]
                let thread = unsafe { crate::objects::thread::Thread::of(context) };
                // SAFETY: the frame holds arguments of the descriptor's types, which match the function's.
                let call = || #ident(#thread #(unsafe { Argument::read_or_throw(thread, _arguments, #slots) }?),*).into_slot();
                crate::execution::runtime::outcome(call())
            }

            #[linkme::distributed_slice(NATIVES)]
            static BINDING: Native = Native {
                class: #class,
                name: #name,
                descriptor: #descriptor,
                releases: crate::objects::jdk::Releases::ALL #bounds,
                has_receiver: #has_receiver,
                entry,
                leaf: #leaf,
            };
        };
    })
}

fn leaf_entry(function: &Ident, takes_pacer: bool, slots: &[u16]) -> proc_macro2::TokenStream {
    let pacer = takes_pacer.then(|| quote!(Pacer::new(None),));
    quote!({
        use crate::services::natives::binding::{LeafResult, leaf_outcome};

        unsafe extern "C" fn leaf(_: &rvm_abi::layout::Context, _arguments: usize) -> rvm_abi::calls::Outcome {
            // SAFETY: the caller has stored arguments of the descriptor's types, which match the function's.
            let call = || #function(#pacer #(unsafe { Argument::read(_arguments, #slots) }?),*).success();
            leaf_outcome(call())
        }
        Some(leaf)
    })
}

/// The first letter of each parameter's descriptor and of the result's, with `L` for arrays too.
fn tags(descriptor: &str) -> Option<(Vec<u8>, u8)> {
    let tag = |text: &str| text.bytes().next().map(|first| if first == b'[' { b'L' } else { first });
    let (mut rest, result) = descriptor.strip_prefix('(')?.split_once(')')?;
    let mut tags = Vec::new();
    while !rest.is_empty() {
        tags.push(tag(rest)?);
        let element = rest.trim_start_matches('[');
        rest = if element.starts_with('L') { element.split_once(';')?.1 } else { element.get(1..)? };
    }
    Some((tags, tag(result)?))
}
