//! The methods of `StrewnScatter3D` that save, load and count a game's changes.

use godot::global::Error;
use godot::prelude::*;
use strewn_macros::thread_guard;
use strewn_scatter::changes::Changes;
use strewn_scatter::limits;
use strewn_scatter::place::Question;

use super::StrewnScatter3D;
use super::asking::conclude_on_thread;
use super::threads::SharedWorld;

#[thread_guard]
#[godot_api(secondary)]
impl StrewnScatter3D {
    /// All that has been removed and planted, dormant or not, for a saved game or another player.
    #[any_thread]
    #[func(gd_self)]
    fn save_changes(this: Gd<Self>) -> PackedByteArray {
        Self::read_changes(this, "save_changes", true, |changes| changes.to_bytes().into())
    }

    /// Replaces all changes with those that `save_changes` gave, in this version of the game or an earlier one. Set
    /// `world_seed` first. Bytes that are damaged, or from another seed, are refused with an error, and nothing changes.
    /// Queries know at once, and `settled` follows.
    #[func]
    fn load_changes(&mut self, bytes: PackedByteArray) -> Error {
        let changes = Changes::from_bytes(bytes.as_slice())
            .map_err(|error| (crate::convert::error_code(&error), error.to_string()));
        let changes = changes.and_then(|changes| match changes.check_seed(self.world_seed as u64) {
            Ok(()) => Ok(changes),
            Err(error) => Err((Error::ERR_INVALID_DATA, error.to_string())),
        });
        match changes {
            Ok(changes) => self.replace_changes(changes),
            Err((code, why)) => {
                godot_error!("StrewnScatter3D.load_changes: the changes are refused, because {why}.");
                return code;
            }
        }
        Error::OK
    }

    /// Forgets all changes, dormant ones too.
    #[func]
    fn clear_changes(&mut self) {
        self.replace_changes(Changes::new(self.world_seed as u64));
    }

    /// How many pieces are `removed` and `planted`, and how many other changes are `dormant`. A change is dormant while
    /// its seed, layer, rule or variant is missing, and a removal also while its layer has another key or spacing.
    #[any_thread]
    #[func(gd_self)]
    fn get_change_counts(this: Gd<Self>) -> VarDictionary {
        let counts = Self::read_changes(this, "get_change_counts", false, Changes::counts);
        vdict! {
            "removed" => counts.removed as i64,
            "planted" => counts.planted as i64,
            "dormant" => counts.dormant as i64,
        }
    }
}

impl StrewnScatter3D {
    /// With `migrate`, it first finishes the migration of an old save. Another thread's call leaves that for later.
    fn read_changes<T: Default>(mut this: Gd<Self>, method: &str, migrate: bool, read: fn(&Changes) -> T) -> T {
        if let Some(shared) = SharedWorld::for_this_thread(&this) {
            return conclude_on_thread(method, shared.read_changes(read));
        }
        let mut this = this.bind_mut();
        this.update_placer();
        if migrate {
            this.file_removals();
        }
        let seed = this.world_seed as u64;
        read(this.state.changes(seed))
    }

    fn replace_changes(&mut self, changes: Changes) {
        self.update_placer();
        self.state.replace_changes(changes);
        self.driver.servers.proximity.restart();
        self.publish();
    }

    /// Finishes the migration of a save in version 1, with whatever ground can be read.
    fn file_removals(&mut self) {
        let Some(placer) = self.placer().cloned().filter(|placer| placer.unfiled_places().next().is_some()) else {
            return;
        };
        let mut places = placer.unfiled_places().filter(|_| placer.terrain().is_supplied());
        drop(places.try_for_each(|area| {
            self.answer_now(&placer, &Question::HeightAmid(area.min, area), limits::QUERY_TILES).map(drop)
        }));
        self.state.file_removals();
    }
}
