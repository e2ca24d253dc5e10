//! `#[properties]`: the accessors of a class, and its conversions to and from a core struct.

use proc_macro2::TokenStream;
use quote::{format_ident, quote};
use syn::parse::Parser;
use syn::{Error, Fields, Ident, ItemStruct, Result, Type, parse_quote};

use crate::property::Property;
use crate::thread_guard;

pub fn expand(arguments: TokenStream, item: TokenStream) -> Result<TokenStream> {
    let mut core: Option<Type> = None;
    let parser = syn::meta::parser(|key| {
        if !key.path.is_ident("core") {
            return Err(key.error("the only key of `#[properties]` is `core`"));
        }
        core = Some(key.value()?.parse()?);
        Ok(())
    });
    parser.parse2(arguments)?;

    let mut class: ItemStruct = syn::parse2(item)?;
    let base = base_class(&class)?;
    let is_node = base != "Resource" && base != "RefCounted";
    let mut properties = Vec::new();
    for field in &mut class.fields {
        if let Some(property) = Property::take_from(field)? {
            field.attrs.extend(property.gdext_attributes());
            properties.push(property);
        }
    }
    if is_node && let Fields::Named(fields) = &mut class.fields {
        // First, so that the copies are dropped before the resources that they refer to.
        fields.named.insert(0, parse_quote!(property_copies: crate::threads::PropertyCopies));
    }

    let name = &class.ident;
    let setters = properties.iter().map(|property| setter(name, property, is_node));
    let getters = properties.iter().map(|property| getter(name, property, is_node));
    let accessors = quote!(#[::godot::register::godot_api(secondary)] impl #name { #(#setters)* #(#getters)* });
    let accessors = if is_node { thread_guard::expand(accessors)? } else { accessors };
    let names: Vec<_> = properties.iter().flat_map(|property| [property.setter(), property.getter()]).collect();
    let names = crate::accessor_names(name, &names);
    let conversions = core.map(|core| conversions(&class, &base, &core, &properties));
    Ok(quote!(#class #accessors #names #conversions))
}

/// The `base` in `#[class(...)]`.
fn base_class(class: &ItemStruct) -> Result<Ident> {
    let mut base = None;
    for attribute in class.attrs.iter().filter(|attribute| attribute.path().is_ident("class")) {
        attribute.parse_nested_meta(|key| {
            if key.path.is_ident("base") {
                base = Some(key.value()?.parse()?);
            }
            Ok(())
        })?;
    }
    base.ok_or_else(|| Error::new_spanned(&class.ident, "`#[properties]` must come before `#[class(base = ...)]`"))
}

fn setter(class: &Ident, property: &Property, is_node: bool) -> TokenStream {
    let (Property { name, ty, keys }, setter) = (property, property.setter());
    let (class, label) = (class.to_string(), name.to_string());
    let check = keys.check().into_iter();
    let keep_copy = is_node.then(|| {
        quote! {
            let node = ::godot::obj::WithBaseField::base(self).instance_id();
            self.property_copies.store(node, #label, &::godot::meta::ToGodot::to_variant(&#name));
        }
    });
    quote! {
        #[func]
        pub fn #setter(&mut self, #name: #ty) {
            #[allow(unused_imports)]
            use crate::properties::EmitsChanged as _;
            #(if let Err(error) = crate::properties::Allows::allows(&#check, #label, &#name) {
                return crate::properties::report(#class, &error);
            })*
            if !crate::properties::is_unchanged(&self.#name, &#name) {
                #keep_copy
                self.#name = #name;
                self.edited(#label);
            }
        }
    }
}

fn getter(class: &Ident, property: &Property, is_node: bool) -> TokenStream {
    let (Property { name, ty, keys }, getter) = (property, property.getter());
    let plain = quote!(pub fn #getter(&self) -> #ty { Clone::clone(&self.#name) });
    if !is_node {
        return quote!(#[func] #plain);
    }
    let (wrapper, label, method) =
        (format_ident!("__any_thread_{getter}"), name.to_string(), format!("{class}.{getter}"));
    let default = keys.default.clone().unwrap_or_else(|| parse_quote!(Default::default()));
    quote! {
        #plain

        #[any_thread]
        #[func(gd_self, rename = #getter)]
        fn #wrapper(this: ::godot::obj::Gd<Self>) -> #ty {
            if crate::threads::may_bind(&this) {
                return this.bind().#getter();
            }
            crate::threads::PropertyCopies::read(this, #label, #method, #default, Self::#getter)
        }
    }
}

fn conversions(class: &ItemStruct, base: &Ident, core: &Type, properties: &[Property]) -> TokenStream {
    let names: Vec<_> = properties.iter().map(|property| &property.name).collect();
    let core_names: Vec<_> =
        properties.iter().map(|property| property.keys.core.as_ref().unwrap_or(&property.name)).collect();
    let fields = class.fields.iter().filter_map(|field| field.ident.as_ref()).filter(|name| *name != "base");
    let class = &class.ident;
    quote! {
        impl #class {
            pub fn from_core(base: ::godot::obj::Base<::godot::classes::#base>, core: &#core) -> Self {
                let mut this = Self { #(#fields: Default::default(),)* base };
                this.copy_core(core);
                this
            }

            pub fn copy_core(&mut self, core: &#core) {
                #(self.#names = crate::properties::CoreField::from_core(&core.#core_names);)*
            }

            pub fn to_core(&self) -> #core {
                #core { #(#core_names: crate::properties::CoreField::to_core(&self.#names)),* }
            }
        }
    }
}
