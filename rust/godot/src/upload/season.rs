//! The season and the trampling on every material that shows them.
//!
//! Each is one small texture that the materials share, so a change in every frame is one upload, however many materials there are.
//! A material that cannot read them gets a second pass while there is snow or rain.

use std::collections::BTreeMap;
use std::sync::{Mutex, MutexGuard, PoisonError};

use godot::classes::image::Format;
use godot::classes::{BaseMaterial3D, ImageTexture, Material, RenderingServer, ShaderMaterial};
use godot::prelude::*;

use super::textures::image_of;

/// One of the shared textures.
#[derive(Clone, Copy)]
pub enum Uniform {
    Season,
    Trampling,
}

impl Uniform {
    fn name(self) -> &'static str {
        ["strewn_season", "strewn_trampling"][self as usize]
    }
}

/// What the materials have been given.
#[derive(Clone, Copy)]
struct State {
    textures: [Option<Rid>; 2],
    /// The material of the second pass.
    overlay: Option<Rid>,
}

impl State {
    const NONE: Self = Self { textures: [None; 2], overlay: None };

    /// Only on the server, so that nothing is saved with a material.
    fn apply(self, material: &Gd<Material>, reads_textures: bool) {
        let (mut server, rid) = (RenderingServer::singleton(), material.get_rid());
        if reads_textures {
            for (uniform, texture) in [Uniform::Season, Uniform::Trampling].into_iter().zip(self.textures) {
                server.material_set_param(
                    rid,
                    uniform.name(),
                    &texture.map(|own| own.to_variant()).unwrap_or_default(),
                );
            }
        } else if material.get_next_pass().is_none() {
            server.material_set_next_pass(rid, self.overlay.unwrap_or(Rid::Invalid));
        }
    }
}

/// The season node that lists a material, or none for a material that Strewn draws with.
type Owner = Option<InstanceId>;

struct Registry {
    /// Only ids, so that a material is freed when nothing shows it. Each says whether it reads the textures. A material is
    /// here once for Strewn's own use, and once for each season that lists it.
    materials: BTreeMap<(InstanceId, Owner), bool>,
    /// The number of entries at which those of freed materials are next dropped.
    sweep_at: usize,
    /// As the season's texture has it: from -0.5 to 0.5.
    year: f32,
    state: State,
}

fn registry() -> MutexGuard<'static, Registry> {
    static REGISTRY: Mutex<Registry> =
        Mutex::new(Registry { materials: BTreeMap::new(), sweep_at: 0, year: 0.0, state: State::NONE });
    REGISTRY.lock().unwrap_or_else(PoisonError::into_inner)
}

fn register(material: &Gd<Material>, reads_textures: bool, owner: Owner) {
    let mut registry = registry();
    if registry.state.textures != [None; 2] {
        registry.state.apply(material, reads_textures);
    }
    if registry.materials.len() >= registry.sweep_at {
        registry.materials.retain(|(id, _), _| id.lookup_validity());
        registry.sweep_at = registry.materials.len() * 2;
    }
    registry.materials.insert((material.instance_id(), owner), reads_textures);
}

/// Keeps a material whose shader includes `season.gdshaderinc` up to date from now on.
pub fn add(material: &Gd<ShaderMaterial>) {
    register(&material.clone().upcast(), true, None);
}

/// The same for any material. One that is see-through, unshaded, or has a shader that does not call for the weather gets no second pass.
pub fn add_any(material: &Gd<Material>) {
    add_listed(material, None);
}

/// The same, until `owner` removes it.
pub fn add_listed(material: &Gd<Material>, owner: Owner) {
    let is_standard = material.clone().try_cast::<BaseMaterial3D>().is_ok();
    if !is_standard || has_second_pass(material) {
        register(material, !is_standard, owner);
    }
}

/// Whether it is a standard material that is opaque and shaded.
pub fn has_second_pass(material: &Gd<Material>) -> bool {
    !material.get("transparency").booleanize() && material.get("shading_mode").booleanize()
}

/// Whether it has a shader that reads the year for itself. No impostor's shader could do what that does with it.
pub fn reads_year(material: &Gd<Material>) -> bool {
    super::code_has(material, "strewn_year(")
}

/// The time of year, from -0.5 to 0.5.
pub fn year() -> f32 {
    let registry = registry();
    registry.state.textures[Uniform::Season as usize].map_or(0.0, |_| registry.year)
}

/// A copy of `material` to render an impostor with. It has no weather, and no season either unless it [`reads_year`].
pub fn without_weather(material: &Gd<Material>) -> Gd<Material> {
    let copy = material.duplicate_resource();
    if let Ok(mut copy) = copy.clone().try_cast::<ShaderMaterial>() {
        let bytes =
            if reads_year(material) { [year(), 0.0, 0.0, 0.0] } else { [0.0, 0.0, 0.0, -1.0] }.map(f32::to_le_bytes);
        let texture = ImageTexture::create_from_image(&image_of([1, 1], Format::RGBAF, false, bytes.as_flattened()));
        copy.set_shader_parameter(Uniform::Season.name(), &texture.to_variant());
    }
    copy
}

/// Undoes [`add_listed`].
pub fn remove(material: &Gd<Material>, owner: InstanceId) {
    let mut registry = registry();
    let own = material.instance_id();
    let removed = registry.materials.remove(&(own, Some(owner)));
    let is_still_used = registry.materials.range((own, None)..).next().is_some_and(|((id, _), _)| *id == own);
    if let Some(reads_textures) = removed.filter(|_| !is_still_used) {
        State::NONE.apply(material, reads_textures);
    }
}

fn change(edit: impl FnOnce(&mut State)) {
    let Registry { materials, state, .. } = &mut *registry();
    edit(state);
    for (&(id, _), &reads_textures) in materials.iter() {
        Gd::try_from_instance_id(id).into_iter().for_each(|material| state.apply(&material, reads_textures));
    }
}

/// A shared texture, which the materials have until this is dropped.
pub struct SharedTexture(Uniform, Gd<ImageTexture>);

impl SharedTexture {
    /// Whether another has been shown in its place.
    pub fn is_replaced(&self) -> bool {
        registry().state.textures[self.0 as usize] != Some(self.1.get_rid())
    }

    /// Gives the materials `bytes`, in the texture that `shown` has if it is of that `size`.
    pub fn show(shown: &mut Option<Self>, uniform: Uniform, size: [usize; 2], format: Format, bytes: &[u8]) {
        let image = image_of(size, format, false, bytes);
        if matches!(uniform, Uniform::Season) {
            registry().year = image.get_pixel(0, 0).r;
        }
        if let Some(Self(_, texture)) = shown.as_mut().filter(|own| own.1.get_height() == size[1] as i32) {
            return texture.update(&image);
        }
        *shown = None;
        let texture = &mut shown.insert(Self(uniform, ImageTexture::new_gd())).1;
        texture.set_image(&image);
        change(|state| state.textures[uniform as usize] = Some(texture.get_rid()));
    }
}

impl Drop for SharedTexture {
    fn drop(&mut self) {
        change(|state| _ = state.textures[self.0 as usize].take_if(|own| *own == self.1.get_rid()));
    }
}

/// The second pass, which the materials have until this is dropped.
pub struct Overlay(Gd<ShaderMaterial>);

impl Overlay {
    pub fn new() -> Self {
        let material = super::Look::Weather.material();
        add(&material);
        change(|state| state.overlay = Some(material.get_rid()));
        Self(material)
    }
}

impl Drop for Overlay {
    fn drop(&mut self) {
        change(|state| _ = state.overlay.take_if(|own| *own == self.0.get_rid()));
    }
}

/// A plant's year, for a shader that takes it in uniforms.
pub fn uniforms(seasons: strewn_geometry::Seasons) -> [Vector4; 2] {
    seasons.packed().map(|row| Vector4::from_array(row.map(f32::from)) / 255.0)
}
