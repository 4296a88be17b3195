//! JPEG's entropy coding (ITU-T T.81, annex F), as far as reading DC terms and passing over the rest needs.

/// How many bits index a table. Two of these tables fit the first-level cache with room to spare.
const LOOKUP_BITS: u32 = 12;
const BLOCK_LEN: u32 = 64;

/// Reads bits, most significant first, from bytes without stuffing. Past their end it reads zeros.
pub(super) struct Bits<'a> {
    bytes: &'a [u8],
    /// The first byte that is not counted in `available`.
    next: usize,
    /// The coming bits, at the top.
    window: u64,
    available: u32,
}

impl<'a> Bits<'a> {
    pub fn new(bytes: &'a [u8]) -> Self {
        let mut bits = Self { bytes, next: 0, window: 0, available: 0 };
        bits.refill();
        bits
    }

    /// Whether more has been read than there is.
    pub fn overran(&self) -> bool {
        self.next * 8 - self.available as usize > self.bytes.len() * 8
    }

    /// Tops the window up to 56 bits or more.
    #[inline(always)]
    fn refill(&mut self) {
        let word = match self.bytes.get(self.next..).and_then(<[u8]>::first_chunk) {
            Some(&word) => u64::from_be_bytes(word),
            None => last_word(self.bytes, self.next),
        };
        self.window |= word >> self.available;
        self.next += (self.available as usize ^ 63) / 8;
        self.available |= 56;
    }

    /// The next table index. A symbol has at most 31 bits, so the index is there before the refill, and the
    /// processor can do the look-up and the refill at once.
    #[inline(always)]
    fn index(&mut self) -> usize {
        let index = (self.window >> (64 - LOOKUP_BITS)) as usize;
        self.refill();
        index
    }

    #[inline(always)]
    fn skip(&mut self, count: u8) {
        self.window = self.window.wrapping_shl(count.into());
        self.available -= u32::from(count);
    }

    #[inline(always)]
    pub fn bit(&mut self) -> bool {
        let bit = self.index() >> (LOOKUP_BITS - 1) == 1;
        self.skip(1);
        bit
    }

    /// A number of `size` bits, whose lower half stands for the negative values.
    #[inline(always)]
    fn signed(&mut self, size: u8) -> i16 {
        let value = (self.window >> 32 >> (32 - size)) as i32;
        let is_negative = (!self.window as i64 >> 63) as i32;
        self.skip(size);
        (value - (is_negative & ((1 << size) - 1))) as i16
    }
}

#[cold]
fn last_word(bytes: &[u8], start: usize) -> u64 {
    u64::from_be_bytes(std::array::from_fn(|at| bytes.get(start + at).copied().unwrap_or(0)))
}

/// A code's length, and the byte it stands for: a run of zeros above, the size of the value that follows below.
#[derive(Clone, Copy, Default)]
struct Symbol {
    len: u8,
    byte: u8,
}

/// The effect of one or more AC symbols with their values.
#[derive(Clone, Copy, Default)]
struct Stride {
    bits: u8,
    /// Coefficients passed, plus [`Stride::END`] if the last symbol ends the block.
    advance: u8,
}

impl Stride {
    const END: u8 = 128;
    /// For a code that is longer than a table index.
    const UNKNOWN: Self = Self { bits: 0, advance: u8::MAX };

    fn over(Symbol { len, byte }: Symbol) -> Self {
        let (run, size) = (byte >> 4, byte & 15);
        let advance = if size == 0 && run != 15 { Self::END } else { run + 1 };
        Self { bits: len + size, advance }
    }
}

/// One Huffman table.
pub(super) struct Table {
    /// A length of zero where the code is longer than the index.
    short: [Symbol; 1 << LOOKUP_BITS],
    /// For each code length: where its codes end when padded to 16 bits, and what turns one into an index of `bytes`.
    lengths: [(u32, u32); 16],
    bytes: Vec<u8>,
    /// Over all the AC symbols whose codes lie within the index.
    strides: [Stride; 1 << LOOKUP_BITS],
}

impl Table {
    /// From the number of codes of each length, and their bytes. `None` if so many codes cannot exist.
    pub fn new(counts: &[u8; 16], bytes: &[u8]) -> Option<Box<Self>> {
        let mut table = Box::new(Self {
            short: [Symbol::default(); _],
            lengths: [(0, 0); _],
            bytes: bytes.to_vec(),
            strides: [Stride::UNKNOWN; _],
        });
        let (mut code, mut index) = (0u32, 0u32);
        for (len, &count) in (1..=16).zip(counts) {
            for _ in 0..count {
                if let Some(spare) = LOOKUP_BITS.checked_sub(len) {
                    let indices = (code << spare) as usize..((code + 1) << spare) as usize;
                    let (len, byte) = (len as u8, *bytes.get(index as usize)?);
                    table.short.get_mut(indices)?.fill(Symbol { len, byte });
                }
                (code, index) = (code + 1, index + 1);
            }
            table.lengths[len as usize - 1] = (code << (16 - len), index.wrapping_sub(code));
            code <<= 1;
        }
        (code <= 1 << 17).then_some(table)
    }

    /// Prepares the table for [`Table::skip_ac`].
    pub fn fill_strides(&mut self) {
        for (index, stride) in self.strides.iter_mut().enumerate() {
            let mut total = Stride::default();
            while u32::from(total.bits) < LOOKUP_BITS && total.advance < 48 {
                let symbol = self.short[(index << total.bits) % (1 << LOOKUP_BITS)];
                if symbol.len == 0 || u32::from(total.bits + symbol.len) > LOOKUP_BITS {
                    break;
                }
                let step = Stride::over(symbol);
                total.bits += step.bits;
                total.advance += step.advance;
                *stride = total;
            }
        }
    }

    /// The next symbol, which stays unread.
    #[inline(always)]
    fn peek(&self, bits: &mut Bits) -> Option<Symbol> {
        match self.short[bits.index()] {
            Symbol { len: 0, .. } => self.long((bits.window >> 48) as u32),
            symbol => Some(symbol),
        }
    }

    #[inline(always)]
    fn long(&self, padded: u32) -> Option<Symbol> {
        let longer = &self.lengths[LOOKUP_BITS as usize..];
        let len = LOOKUP_BITS as usize + 1 + longer.iter().filter(|(end, _)| padded >= *end).count();
        let (_, offset) = self.lengths.get(len - 1)?;
        let byte = *self.bytes.get((padded >> (16 - len)).wrapping_add(*offset) as usize)?;
        Some(Symbol { len: len as u8, byte })
    }

    /// Reads the difference between a block's DC term and the one before. `None` at an invalid code.
    #[inline(always)]
    pub fn dc_difference(&self, bits: &mut Bits) -> Option<i16> {
        let symbol = self.peek(bits)?;
        bits.skip(symbol.len);
        Some(bits.signed(symbol.byte & 15))
    }

    /// Passes over a block's 63 AC terms, several to a look-up. `None` at an invalid code.
    #[inline(always)]
    pub fn skip_ac(&self, bits: &mut Bits) -> Option<()> {
        let mut position = 1;
        loop {
            let mut stride = self.strides[bits.index()];
            let reach = position + u32::from(stride.advance);
            if reach < BLOCK_LEN {
                bits.skip(stride.bits);
                position = reach;
                continue;
            }
            // A full block has no end symbol, so a stride may run on into the next block.
            let ends_within = reach.wrapping_sub(Stride::END.into()) < BLOCK_LEN;
            if !(ends_within | (reach == BLOCK_LEN)) {
                stride = Stride::over(self.peek(bits)?);
            }
            bits.skip(stride.bits);
            position += u32::from(stride.advance);
            if position >= BLOCK_LEN {
                return Some(());
            }
        }
    }
}
