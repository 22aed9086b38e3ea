#[automatically_derived]
impl ::fugato::Model for Command {
    type State = Ledger;
    const NAMES: &'static [&'static str] = &["Deposit", "Withdraw", "Audit"];
    const FIXED_FREQ: bool = true;
    #[inline]
    fn init(draw: &mut ::fugato::Draw) -> Ledger {
        <Ledger as ::fugato::__private::Init>::default()
    }
    #[inline]
    fn kind(&self) -> usize {
        match self {
            Self::Deposit { .. } => 0,
            Self::Withdraw { .. } => 1,
            Self::Audit => 2,
        }
    }
    #[inline]
    fn run(state: &Ledger, kind: usize) -> bool {
        match kind {
            1 => {
                ::fugato::__private::call::<
                    _,
                    bool,
                >((state,), |(ledger,)| !ledger.balances.is_empty())
            }
            _ => true,
        }
    }
    #[inline]
    fn freq(state: &Ledger, kind: usize) -> u32 {
        match kind {
            0 => 3,
            _ => 1,
        }
    }
    #[inline]
    fn args(state: &Ledger, kind: usize, draw: &mut ::fugato::Draw) -> Self {
        match kind {
            0 => {
                Self::Deposit {
                    account: draw.range(0..4),
                    amount: draw.range(1..=100),
                }
            }
            1 => {
                let (account, amount): (u8, u64) = Ledger::any_withdrawal(state, draw);
                Self::Withdraw { account, amount }
            }
            2 => Self::Audit,
            _ => ::fugato::__private::no_such_kind(kind),
        }
    }
    #[inline]
    fn next_state(&self, state: &mut Ledger) {
        use ::fugato::__private::Returned as __Returned;
        match self {
            Self::Deposit { account, amount } => {
                let function = Ledger::deposit;
                __Returned::<Ledger, _>::new(function(state, account, amount))
                    .check(function);
            }
            Self::Withdraw { account, amount } => {
                let function = Ledger::withdraw;
                __Returned::<Ledger, _>::new(function(state, account, amount))
                    .check(function);
            }
            _ => {}
        }
    }
    fn __hash(state: &Ledger) -> ::core::option::Option<(u64, usize)> {
        ::fugato::__private::Maybe(state).measure()
    }
    fn __fields(&self) -> ::fugato::__private::FieldTexts {
        use ::fugato::__private::Maybe as __Debug;
        match self {
            Self::Deposit { account, amount } => {
                [__Debug(account).text(), __Debug(amount).text()].to_vec()
            }
            Self::Withdraw { account, amount } => {
                [__Debug(account).text(), __Debug(amount).text()].to_vec()
            }
            _ => [].to_vec(),
        }
    }
    const __VARIANTS: &'static [::fugato::__private::Variant] = &[
        ::fugato::__private::Variant(
            "Deposit",
            "{}",
            &[
                ("account", &[("u8", ::fugato::__private::Declared::of::<u8>)]),
                ("amount", &[("u64", ::fugato::__private::Declared::of::<u64>)]),
            ],
        ),
        ::fugato::__private::Variant(
            "Withdraw",
            "{}",
            &[
                ("account", &[("u8", ::fugato::__private::Declared::of::<u8>)]),
                ("amount", &[("u64", ::fugato::__private::Declared::of::<u64>)]),
            ],
        ),
        ::fugato::__private::Variant("Audit", "", &[]),
    ];
}
