//! The simpler answers to try in place of one.

use crate::record::{Answer, Decimal, Float, Number, Pick};
use crate::unwind::guard;

/// Best first. `search` says that a simpler answer has just been taken.
pub(super) fn answers(answer: &Answer, search: bool) -> Vec<Answer> {
    match answer {
        Answer::Number(number) => simpler_numbers(number, search),
        Answer::Float(float) => simpler_floats(float, search),
        Answer::Pick(pick) => simpler_items(pick, search),
        Answer::Kept(kept) => {
            let shrunk = guard(|| kept.shrink()).unwrap_or_default();
            shrunk.into_iter().map(Answer::Kept).collect()
        }
        _ => Vec::new(),
    }
}

/// Smaller sizes to try in place of `size`, smallest first.
///
/// A few probes show whether there is anything to gain. If so, a binary search
/// follows, whose probes are fixed by the bits of `size`: it needs no memory,
/// since a probe that was offered before is not offered again.
pub(super) fn descent(size: u128, search: bool) -> Vec<u128> {
    let bits = || (0..u128::BITS).rev().filter(|bit| size >> bit & 1 == 1);
    let mut sizes = vec![0, 1];
    if search {
        sizes.push(2);
        sizes.extend([4, 8, 16, 32, 64].map(|bits| (1 << bits) - 1));
        sizes.extend(bits().map(|bit| (size >> bit << bit) - 1));
    } else {
        sizes.push(size.saturating_sub(1));
    }
    // Clearing high bits keeps the low ones, on which parity and hashing depend.
    let cleared = bits()
        .take(if search { usize::MAX } else { 1 })
        .map(|bit| size ^ 1 << bit);
    sizes.extend(cleared.chain([size / 2, size.saturating_sub(2)]));
    sizes.retain(|&smaller| smaller < size);
    sizes
}

fn simpler_numbers(number: &Number, search: bool) -> Vec<Answer> {
    let origin = number.origin();
    let toward = |size| match number.value < origin {
        true => origin.wrapping_sub_unsigned(size),
        false => origin.wrapping_add_unsigned(size),
    };
    let mut values: Vec<_> = descent(number.value.abs_diff(origin), search)
        .into_iter()
        .map(toward)
        .collect();
    if let Some(opposite) = number.value.checked_neg().filter(|&value| value > 0) {
        values.insert(1.min(values.len()), opposite);
    }
    values.retain(|&value| number.contains(value));
    values.into_iter().map(|value| number.with(value)).collect()
}

fn simpler_items(pick: &Pick, search: bool) -> Vec<Answer> {
    let place = pick.options().partition_point(|&item| item < pick.item);
    let places = descent(place as u128, search).into_iter();
    places
        .map(|place| pick.with(pick.options()[place as usize]))
        .collect()
}

/// The origin, then whole numbers, then fewer digits, a nearer power of ten and
/// smaller digits.
fn simpler_floats(float: &Float, search: bool) -> Vec<Answer> {
    let (size, sign) = (float.value.abs(), float.value.signum());
    let mut sizes = vec![size.floor(), size.ceil(), Float::LARGEST_WHOLE];
    if float.is_whole() {
        sizes = descent(size as u128, search)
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
        for nearer in descent(exponent.unsigned_abs().into(), search) {
            let exponent = exponent.signum() * nearer as i32;
            sizes.extend([1, 9].map(|digits| decimal(digits, exponent)));
        }
        let smaller = descent(digits.into(), search).into_iter();
        sizes.extend(smaller.map(|digits| decimal(digits as u64, exponent)));
    }
    let values = [float.origin(), 1.0, -1.0, size].into_iter();
    let values = values.chain(sizes.into_iter().map(|size| sign * size + 0.0));
    let in_range = values.filter(|value| (float.low..=float.high).contains(value));
    in_range.map(|value| float.with(value)).collect()
}
