// Iterators and collections, so that nearly every frame is inlined.
use std::collections::{BTreeMap, HashMap};

fn main() {
    let mut total = 0;
    for round in 0..300u64 {
        let mut words: Vec<String> = (0..3000).map(|i| (i * 7919 % 1009 + round).to_string()).collect();
        words.sort();
        let mut counts = HashMap::new();
        words.iter().filter(|word| !word.ends_with('3')).for_each(|word| *counts.entry(word).or_insert(0) += 1);
        total += counts.into_iter().collect::<BTreeMap<_, u32>>().len();
    }
    println!("{}", total);
}
