//! Mown and burnt grass.

use glam::DVec2;
use proptest::prelude::*;
use strewn_ground::cuts::{Cut, Cuts};

proptest! {
    #![proptest_config(crate::cases(16))]

    #[test]
    fn each_point_has_its_last_cut_and_a_save_keeps_it(discs in prop::collection::vec((-30.0..30.0, -30.0..30.0, 0.0..20.0, 0..3_usize), 1..12)) {
        let points: Vec<_> = (0..3600).map(|index| DVec2::new((index % 60).into(), (index / 60).into()) * 1.5 - 45.0).collect();
        let (mut cuts, mut expected) = (Cuts::default(), vec![None; points.len()]);
        for (x, z, radius, kind) in discs {
            let (old, centre, cut) = (cuts.clone(), DVec2::new(x, z), [None, Some(Cut::Mown), Some(Cut::Burnt)][kind]);
            cuts.set(centre, radius, cut);
            let changed = cuts.differences(&old);
            for (&at, own) in points.iter().zip(&mut expected) {
                if at.distance(centre) < radius && (*own, cut) != (Some(Cut::Burnt), Some(Cut::Mown)) {
                    *own = cut;
                }
                prop_assert_eq!(cuts.at(at), *own);
                prop_assert!(old.at(at) == *own || changed.iter().any(|rect| rect.contains(at)));
            }
        }
        let bytes = cuts.to_bytes();
        prop_assert!(Cuts::from_bytes(&bytes).unwrap() == cuts && Cuts::from_bytes(&bytes[..bytes.len() - 1]).is_err());
        cuts.set(DVec2::ZERO, 100.0, None);
        prop_assert!(cuts.is_empty());
    }
}
