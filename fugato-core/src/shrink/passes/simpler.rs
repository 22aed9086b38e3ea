//! The simpler answers to try in place of one.

use super::pass::Depth;
use crate::choice::{Answer, Decimal, Float, Number, Pick};
use crate::unwind::guard;

/// Best first.
pub(super) fn answers(answer: &Answer, depth: Depth) -> Vec<Answer> {
    match answer {
        Answer::Number(number) => simpler_numbers(number, depth),
        Answer::Float(float) => simpler_floats(float, depth),
        Answer::Pick(pick) => simpler_items(pick, depth),
        Answer::Arbitrary(value) => {
            let shrunk = guard(|| value.shrink()).unwrap_or_default();
            shrunk.into_iter().map(Answer::Arbitrary).collect()
        }
        _ => Vec::new(),
    }
}

/// Smaller sizes to try in place of `size`.
///
/// A few probes show whether there is anything to gain. If so, a binary search
/// follows, whose probes are fixed by the bits of `size`: it needs no memory,
/// since a probe that was offered before is not offered again.
pub(super) fn descent(size: u128, depth: Depth) -> Vec<u128> {
    let bits = (0..u128::BITS).rev().filter(|bit| size >> bit & 1 == 1);
    let mut sizes = match depth {
        Depth::Glance => vec![0, size.saturating_sub(1)],
        Depth::Probe => vec![0, 1, size.saturating_sub(1)],
        Depth::Search => {
            let powers = [4, 8, 16, 32, 64].map(|bits| (1 << bits) - 1);
            let halvings = bits.clone().map(|bit| (size >> bit << bit) - 1);
            [0, 1, 2]
                .into_iter()
                .chain(powers)
                .chain(halvings)
                .collect()
        }
    };
    if depth != Depth::Glance {
        // These keep the low bits, on which parity and hashing depend.
        sizes.extend(bits.take(1).map(|bit| size ^ 1 << bit));
        sizes.extend([size.saturating_sub(2), size / 2]);
    }
    sizes.retain(|&smaller| smaller < size);
    sizes
}

fn simpler_numbers(number: &Number, depth: Depth) -> Vec<Answer> {
    let origin = number.origin();
    let toward = |size| match number.value < origin {
        true => origin.wrapping_sub_unsigned(size),
        false => origin.wrapping_add_unsigned(size),
    };
    let mut values: Vec<_> = descent(number.value.abs_diff(origin), depth)
        .into_iter()
        .map(toward)
        .collect();
    if let Some(opposite) = number.value.checked_neg().filter(|&value| value > 0) {
        values.insert(1.min(values.len()), opposite);
    }
    values.retain(|&value| number.contains(value));
    values.into_iter().map(|value| number.with(value)).collect()
}

fn simpler_items(pick: &Pick, depth: Depth) -> Vec<Answer> {
    let place = pick.options().partition_point(|&item| item < pick.item);
    let places = descent(place as u128, depth).into_iter();
    places
        .map(|place| pick.with(pick.options()[place as usize]))
        .collect()
}

/// The origin, then whole numbers, then fewer digits, a nearer power of ten and
/// smaller digits.
fn simpler_floats(float: &Float, depth: Depth) -> Vec<Answer> {
    let (size, sign) = (float.value.abs(), float.value.signum());
    let mut sizes = vec![size.floor(), size.ceil(), Float::LARGEST_WHOLE];
    if float.is_whole() {
        sizes = descent(size as u128, depth)
            .into_iter()
            .map(|size| size as f64)
            .collect();
    } else {
        let Decimal { digits, exponent } = Decimal::of(size);
        let decimal = |digits, exponent| Decimal { digits, exponent }.value();
        for dropped in (1..=digits.ilog10()).rev() {
            let (short, exponent) = (digits / 10u64.pow(dropped), exponent + dropped as i32);
            sizes.extend([decimal(short, exponent), decimal(short + 1, exponent)]);
        }
        for nearer in descent(exponent.unsigned_abs().into(), depth) {
            let exponent = exponent.signum() * nearer as i32;
            sizes.extend([1, 9].map(|digits| decimal(digits, exponent)));
        }
        let smaller = descent(digits.into(), depth).into_iter();
        sizes.extend(smaller.map(|digits| decimal(digits as u64, exponent)));
    }
    let values = [float.origin(), 1.0, -1.0, size].into_iter();
    let values = values.chain(sizes.into_iter().map(|size| sign * size + 0.0));
    let in_range = values.filter(|value| (float.low..=float.high).contains(value));
    in_range.map(|value| float.with(value)).collect()
}
