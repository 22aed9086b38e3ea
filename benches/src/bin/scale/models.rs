//! One small model, and four that are each large in one way.

use std::collections::BTreeMap;

use fugato::{Draw, Model};

/// A model with a planted bug that needs one number of memory, so that the system
/// costs nothing and all the time is the library's and the model's.
pub trait Subject: Model<State: Send + Sync> + Send + Sync {
    /// The most commands in a sequence, unless that is left to the runner.
    const LENGTH: Option<usize> = None;

    fn trips(&self, memory: &mut u64) -> bool;
}

#[derive(Clone, Debug, Model)]
#[model(state = BTreeMap<u32, u32>)]
pub enum Small {
    #[model(next_state = |map, key, value| map.insert(*key, *value))]
    Put(#[model(args = 0..16)] u32, u32),
    #[model(next_state = |map, key| map.remove(key))]
    Remove(#[model(args = 0..16)] u32),
    Get(#[model(args = 0..16)] u32),
}

impl Subject for Small {
    /// Reading a high key after two removals.
    fn trips(&self, removals: &mut u64) -> bool {
        *removals += u64::from(matches!(self, Self::Remove(_)));
        matches!(self, Self::Get(8..)) && *removals >= 2
    }
}

const ENTRIES: u32 = 100_000;

#[derive(Clone, Debug, Model)]
#[model(state = BTreeMap<u32, u32>, init = |_| (0..ENTRIES).map(|key| (key, 0)).collect())]
pub enum Large {
    #[model(next_state = |map, key, value| map.insert(*key, *value))]
    Put(#[model(args = 0..ENTRIES)] u32, u32),
    #[model(next_state = |map, key| map.remove(key))]
    Remove(#[model(args = 0..ENTRIES)] u32),
    Get(#[model(args = 0..ENTRIES)] u32),
}

impl Subject for Large {
    /// Reading a high key after two removals.
    fn trips(&self, removals: &mut u64) -> bool {
        *removals += u64::from(matches!(self, Self::Remove(_)));
        matches!(self, Self::Get(50_000..)) && *removals >= 2
    }
}

#[derive(Clone, Debug, Model)]
#[model(state = Vec<u8>)]
pub enum Deep {
    #[model(freq = 6, next_state = |journal, byte| journal.push(*byte))]
    Append(u8),
    #[model(run = |journal| !journal.is_empty(), next_state = Vec::pop)]
    Undo,
    Flush,
}

impl Subject for Deep {
    const LENGTH: Option<usize> = Some(1000);

    /// Flushing 199 entries.
    fn trips(&self, entries: &mut u64) -> bool {
        match self {
            Self::Append(_) => *entries += 1,
            Self::Undo => *entries = entries.saturating_sub(1),
            Self::Flush => return *entries >= 199,
        }
        false
    }
}

#[derive(Clone, Debug, Model)]
#[model(state = String)]
pub enum Text {
    #[model(next_state = |clipboard, text| clipboard.clone_from(text))]
    Copy(#[model(args = any_text)] String),
    Paste,
}

fn any_text(_: &String, draw: &mut Draw) -> String {
    draw.string(0..=10_000, 'a'..='z')
}

impl Subject for Text {
    /// Pasting more than a page.
    fn trips(&self, bytes: &mut u64) -> bool {
        match self {
            Self::Copy(text) => *bytes = text.len() as u64,
            Self::Paste => return *bytes > 4096,
        }
        false
    }
}

macro_rules! wide {
    ($($variant:ident)*) => {
        #[derive(Clone, Debug, Model)]
        #[model(state = u64)]
        pub enum Wide {$(
            #[model(run = |sum| sum % 7 != stringify!($variant).as_bytes()[1] as u64 % 7)]
            #[model(next_state = |sum, amount| *sum += u64::from(*amount))]
            $variant(u8),
        )*}
    };
}

wide! {
    Aa Ab Ac Ad Ae Af Ag Ah Ai Aj Ak Al Am An Ao Ap Aq Ar As At Au Av Aw Ax Ay
    Ba Bb Bc Bd Be Bf Bg Bh Bi Bj Bk Bl Bm Bn Bo Bp Bq Br Bs Bt Bu Bv Bw Bx By
    Ca Cb Cc Cd Ce Cf Cg Ch Ci Cj Ck Cl Cm Cn Co Cp Cq Cr Cs Ct Cu Cv Cw Cx Cy
    Da Db Dc Dd De Df Dg Dh Di Dj Dk Dl Dm Dn Do Dp Dq Dr Ds Dt Du Dv Dw Dx Dy
    Ea Eb Ec Ed Ee Ef Eg Eh Ei Ej Ek El Em En Eo Ep Eq Er Es Et Eu Ev Ew Ex Ey
    Fa Fb Fc Fd Fe Ff Fg Fh Fi Fj Fk Fl Fm Fn Fo Fp Fq Fr Fs Ft Fu Fv Fw Fx Fy
    Ga Gb Gc Gd Ge Gf Gg Gh Gi Gj Gk Gl Gm Gn Go Gp Gq Gr Gs Gt Gu Gv Gw Gx Gy
    Ha Hb Hc Hd He Hf Hg Hh Hi Hj Hk Hl Hm Hn Ho Hp Hq Hr Hs Ht Hu Hv Hw Hx Hy
}

impl Subject for Wide {
    /// Three of the kinds, in order.
    fn trips(&self, stage: &mut u64) -> bool {
        *stage += u64::from(matches!(
            (*stage, self),
            (0, Self::Bc(_)) | (1, Self::Gx(_)) | (2, Self::Dm(_))
        ));
        *stage == 3
    }
}
