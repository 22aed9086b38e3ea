//! Guards that are opened within the budgets, though a search cannot list their states.

use crate::support::{findings, generators, one, walk, with};

#[test]
fn a_sum_of_random_numbers_is_reached_before_it_drifts_away() {
    let table = one(&[
        "/ hand = []; score = 0",
        "a -> a e_Draw [hand.length < 8] / hand.push(8); score += Math.floor(Math.random() * 12)",
        "a -> a e_Drop [hand.length > 0] / score -= hand.pop()",
        "a -> a e_Win [score >= 50]",
    ]);
    assert_eq!(findings(&table), "");
    for generator in generators() {
        let graph = with(&table, &generator);
        for seed in 0..5 {
            graph.walker(seed).unwrap().for_each(|it| _ = it.unwrap());
        }
    }
}

#[test]
fn a_rare_draw_is_not_called_impossible() {
    let lottery = one(&["a -> a e_Wait", "a -> a e_Win [Math.random() < 0.001]"]);
    assert_eq!(findings(&lottery), "");
    for generator in generators() {
        let graph = with(&lottery, &generator);
        graph.walker(1).unwrap().for_each(|it| _ = it.unwrap());
    }
}

#[test]
fn chance_finds_what_lies_too_deep_for_a_search() {
    let typist = one(&[
        "/ s = ''",
        "a -> a e_A / s += 'a'",
        "a -> a e_B / s += 'b'",
        "a -> a e_Send [!(s.length < 1500)]",
    ]);
    for generator in &generators()[..2] {
        walk(&typist, generator, 1).unwrap();
    }
}
