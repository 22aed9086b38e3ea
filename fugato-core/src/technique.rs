//! Switches for the benchmark that measures what each technique is worth.

/// Whether a technique is in use: always, unless the feature `ablation` is on
/// and `FUGATO_WITHOUT` names it.
#[inline(always)]
pub(crate) fn uses(name: &str) -> bool {
    use std::sync::LazyLock;
    static WITHOUT: LazyLock<String> =
        LazyLock::new(|| std::env::var("FUGATO_WITHOUT").unwrap_or_default());
    !cfg!(feature = "ablation")
        || WITHOUT.is_empty()
        || WITHOUT.split(',').all(|without| without != name)
}
