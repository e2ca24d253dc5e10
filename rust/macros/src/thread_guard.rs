//! `#[thread_guard]`: a check of the calling thread before each `#[func]` of a node.

use proc_macro2::{TokenStream, TokenTree};
use quote::{ToTokens, format_ident, quote};
use syn::{
    Attribute, Error, FnArg, Ident, ImplItem, ImplItemFn, ItemImpl, Meta, Pat, PatType, ReceiverKind, Result,
    ReturnType, Stmt, parse_quote,
};

pub fn expand(item: TokenStream) -> Result<TokenStream> {
    let mut block: ItemImpl = syn::parse2(item)?;
    let class: Ident = syn::parse2(block.self_ty.to_token_stream())?;
    let (mut wrappers, mut wrapped) = (Vec::new(), Vec::new());
    for item in &mut block.items {
        let ImplItem::Fn(function) = item else { continue };
        let is_any_thread = take_attribute(&mut function.attrs, "any_thread").is_some();
        let Some(func) = function.attrs.iter().find(|attribute| attribute.path().is_ident("func")) else { continue };
        match function.sig.inputs.first() {
            Some(FnArg::Receiver(receiver)) if is_any_thread || !matches!(func.meta, Meta::Path(_)) => {
                return Err(Error::new_spanned(receiver, "`#[any_thread]` and `#[func(...)]` need `gd_self` here"));
            }
            Some(FnArg::Receiver(_)) => {
                wrappers.push(ImplItem::Fn(wrap(&class, function)?));
                wrapped.push(function.sig.ident.clone());
            }
            Some(FnArg::Typed(this)) if has_key(func, "gd_self") && !is_any_thread => {
                let guard = guard(&class, function, parameter_name(this)?);
                function.block.stmts.insert(0, guard);
            }
            _ => {}
        }
    }
    block.items.extend(wrappers);
    // A hand-written accessor of a `#[var]` is always in the primary block.
    let is_primary = !block.attrs.iter().any(|attribute| has_key(attribute, "secondary"));
    let names = is_primary.then(|| crate::accessor_names(&class, &wrapped));
    Ok(quote!(#block #names))
}

fn take_attribute(attributes: &mut Vec<Attribute>, name: &str) -> Option<Attribute> {
    attributes.extract_if(.., |attribute| attribute.path().is_ident(name)).next()
}

fn has_key(attribute: &Attribute, key: &str) -> bool {
    let Meta::List(list) = &attribute.meta else { return false };
    list.tokens.clone().into_iter().any(|token| matches!(token, TokenTree::Ident(name) if name == key))
}

fn parameter_name(parameter: &PatType) -> Result<&Ident> {
    match &*parameter.pat {
        Pat::Ident(pattern) => Ok(&pattern.ident),
        other => Err(Error::new_spanned(other, "a parameter of a `#[func]` needs a name")),
    }
}

/// What a refused call returns.
fn refusal(function: &ImplItemFn) -> TokenStream {
    match &function.sig.output {
        ReturnType::Default => quote!(),
        ReturnType::Type(_, ty) => match ty.to_token_stream().into_iter().last() {
            Some(TokenTree::Ident(name)) if name == "Error" => quote!(::godot::global::Error::ERR_UNAVAILABLE),
            Some(TokenTree::Ident(name)) if name == "Signal" => quote!(::godot::builtin::Signal::invalid()),
            _ => quote!(Default::default()),
        },
    }
}

/// The statement that returns early if the calling thread may not bind `this`.
fn guard(class: &Ident, function: &ImplItemFn, this: &Ident) -> Stmt {
    let method = format!("{class}.{}", function.sig.ident);
    let refusal = refusal(function);
    parse_quote! {
        if !crate::threads::may_bind(&#this) {
            crate::threads::refuse(#method);
            return #refusal;
        }
    }
}

/// Makes `function` a plain Rust method, and returns the guarded `#[func]` that Godot calls in its place.
fn wrap(class: &Ident, function: &mut ImplItemFn) -> Result<ImplItemFn> {
    take_attribute(&mut function.attrs, "func");
    let this = format_ident!("this");
    let (mut mutability, mut bind) = (None, quote!(bind));
    let (mut parameters, mut arguments) = (Vec::new(), Vec::new());
    for input in &mut function.sig.inputs {
        match input {
            FnArg::Receiver(receiver) if matches!(receiver.kind, ReceiverKind::Reference(.., Some(_))) => {
                (mutability, bind) = (Some(quote!(mut)), quote!(bind_mut));
            }
            FnArg::Receiver(_) => {}
            FnArg::Typed(parameter) => {
                // These are `#[opt(default = ...)]`, which only a `#[func]` may have.
                let attributes = std::mem::take(&mut parameter.attrs);
                let (name, ty) = (parameter_name(parameter)?, &parameter.ty);
                parameters.push(quote!(#(#attributes)* #name: #ty));
                arguments.push(name.clone());
            }
        }
    }
    let (attributes, name, output) = (&function.attrs, &function.sig.ident, &function.sig.output);
    let refusal = refusal(function);
    let (wrapper, method) = (format_ident!("__guarded_{name}"), format!("{class}.{name}"));
    let guard = match mutability {
        Some(_) => guard(class, function, &this),
        None => parse_quote! {
            if !crate::threads::may_bind(&#this) {
                let answer = crate::threads::ask_main_thread(#method, #this, move |#this| #this.#name(#(#arguments),*));
                return answer.unwrap_or_else(|| #refusal);
            }
        },
    };
    Ok(parse_quote! {
        #(#attributes)*
        #[func(gd_self, rename = #name)]
        fn #wrapper(#mutability #this: ::godot::obj::Gd<Self>, #(#parameters),*) #output {
            #guard
            #this.#bind().#name(#(#arguments),*)
        }
    })
}
