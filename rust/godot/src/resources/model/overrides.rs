//! Follows edits to the material overrides of one scatter, for the impostors that are rendered with them.

use std::collections::BTreeMap;
use std::sync::Arc;

use godot::classes::Material;
use strewn_geometry::impostor::Source;
use strewn_kits::model::SharedSource;
use strewn_scatter::impostor_baker::OverrideSource;

use super::impostor::ImpostorSource;
use super::material_edits;
use super::materials::with_shader;
use crate::resources::Watch;

#[derive(Default)]
struct Followed {
    shared: SharedSource,
    /// None until the material has been read.
    reading: Option<(Arc<ImpostorSource>, Watch)>,
}

/// By the material's instance id.
#[derive(Default)]
pub struct Overrides(BTreeMap<i64, Followed>);

impl Overrides {
    pub fn retain(&mut self, is_used: impl Fn(i64) -> bool) {
        self.0.retain(|&id, _| is_used(id));
    }

    pub fn source(&mut self, id: i64) -> OverrideSource {
        // The last valid rules may name a material that has been freed.
        let Some(material) = crate::convert::object::<Material>(id) else { return OverrideSource::default() };
        let Followed { shared, reading } = self.0.entry(id).or_default();
        if reading.as_ref().is_none_or(|(_, watch)| watch.has_changed()) {
            let (source, mut watch) = (Arc::new(ImpostorSource::default()), Watch::default());
            // `Watch::add` would keep the material from being freed.
            with_shader(&material).for_each(|own| watch.add_signal(&own.upcast(), "changed"));
            material_edits::follow(&material, None, Arc::downgrade(&source));
            source.set_override(shared.clone(), &material);
            *reading = Some((source, watch));
        }
        let shaded = if let Some(Source::Shaders(shaded)) = shared.get() { Some(shaded) } else { None };
        OverrideSource { shaded, revision: shared.revision() }
    }
}
