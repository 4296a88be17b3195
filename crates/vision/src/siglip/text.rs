//! The text tower, always in f32, and the cache of its vectors.

use std::collections::HashMap;
use std::sync::atomic::{AtomicU64, Ordering};

use kitoken::Kitoken;
use rayon::prelude::*;
use ring::digest::{SHA256, digest};

use super::checkpoint::{HEADER, Loader, TEXT, TEXT_TOWER, TOKENIZER};
use crate::cpu::{Cpu, InstructionSet, Job};
use crate::transformer::layer::{LAYERS, Layer, Norm, Step, Workspace, plain_data};
use crate::transformer::linear::{FloatLinear, Linear};
use crate::transformer::tokens::{Tokens, blocks_for, zero_block};
use crate::weights::{Large, Tensors};
use crate::{DIMENSIONS, Error, Event, SPACE, Store, Vector, unit};

/// Every text is cut or padded to this many tokens.
const LENGTH: usize = 64;
const PADDING: u32 = 0;
const END: u32 = 1;
/// Texts that share one pass over the weights.
const BATCH: usize = 3;

/// Turns texts, in any language that the model knows, into vectors.
///
/// The tower is fetched and loaded only for texts that the cache lacks, and let go afterwards.
pub struct TextEncoder {
    store: Store,
    instructions: InstructionSet,
}

impl TextEncoder {
    /// Loads nothing yet.
    pub fn new(store: &Store, instructions: InstructionSet) -> Self {
        Self { store: store.clone(), instructions }
    }

    /// The unit vector of each text, with all threads of the current rayon pool. Letter case is ignored.
    pub fn encode(&self, texts: &[impl AsRef<str>]) -> Result<Vec<Vector>, Error> {
        let names: Vec<_> = texts.iter().map(|text| cache_name(text.as_ref())).collect();
        let (mut known, mut new_texts, mut new_names) = (HashMap::new(), Vec::new(), Vec::new());
        for (text, name) in texts.iter().zip(&names) {
            known.entry(name).or_insert_with(|| {
                let mut vector = [0.0; DIMENSIONS];
                if !self.store.recall(&TEXT, name, bytemuck::bytes_of_mut(&mut vector)) {
                    new_texts.push(text.as_ref());
                    new_names.push(name);
                }
                vector
            });
        }
        if !new_texts.is_empty() {
            let ids = self.token_ids(&new_texts)?;
            let done = AtomicU64::new(0);
            let each = |index: usize, vector: &Vector| {
                self.store.keep(&TEXT, new_names[index], bytemuck::bytes_of(vector));
                let done = done.fetch_add(1, Ordering::Relaxed) + 1;
                (self.store.listener)(Event::EncodingTexts { done, total: ids.len() as u64 });
            };
            let vectors = self.instructions.run(Encode { store: &self.store, ids: &ids, each: &each })?;
            known.extend(new_names.into_iter().zip(vectors));
        }
        Ok(names.iter().map(|name| known[name]).collect())
    }

    /// What the tower is given for each text: at most 63 tokens, the end token, and padding.
    pub fn token_ids(&self, texts: &[impl AsRef<str>]) -> Result<Vec<[u32; LENGTH]>, Error> {
        let model = self.store.read(&TEXT, &TOKENIZER)?;
        let tokenizer = Kitoken::from_sentencepiece_slice(&model).map_err(Error::malformed)?;
        let ids_of = |text: &str| {
            let mut ids = tokenizer.encode(text.to_lowercase(), false).map_err(Error::malformed)?;
            ids.truncate(LENGTH - 1);
            ids.push(END);
            Ok(std::array::from_fn(|index| ids.get(index).copied().unwrap_or(PADDING)))
        };
        texts.iter().map(|text| ids_of(text.as_ref())).collect()
    }
}

fn cache_name(text: &str) -> String {
    let hash = digest(&SHA256, format!("{SPACE}\n{}", text.to_lowercase()).as_bytes());
    format!("{}.vector", hex::encode(&hash.as_ref()[..16]))
}

struct Encode<'a> {
    store: &'a Store,
    ids: &'a [[u32; LENGTH]],
    each: &'a (dyn Fn(usize, &Vector) + Sync),
}

impl Job for Encode<'_> {
    type Output = Result<Vec<Vector>, Error>;

    fn run<C: Cpu>(self, cpu: C) -> Self::Output {
        let tensors = Tensors::open(self.store, &TEXT, &HEADER, &TEXT_TOWER)?;
        let mut tower = Large::<Tower<FloatLinear>>::zeroed()?;
        tower.read(&mut Loader::new(cpu, &tensors)?)?;
        let mut vectors = vec![[0.0; DIMENSIONS]; self.ids.len()];
        let batches = vectors.par_chunks_mut(BATCH).zip(self.ids.par_chunks(BATCH));
        batches.enumerate().try_for_each(|(batch, (vectors, ids))| {
            tower.encode(cpu, &tensors, ids, vectors)?;
            vectors.iter().enumerate().for_each(|(index, vector)| (self.each)(batch * BATCH + index, vector));
            Ok::<_, Error>(())
        })?;
        Ok(vectors)
    }
}

#[derive(Clone, Copy)]
#[repr(C)]
struct Tower<L> {
    positions: [Vector; LENGTH],
    layers: [Layer<L>; LAYERS],
    norm: Norm,
    head: L,
}
plain_data!(Tower);

impl Tower<FloatLinear> {
    fn read<C: Cpu>(&mut self, loader: &mut Loader<C>) -> Result<(), Error> {
        loader.numbers("text_model.embeddings.position_embedding.weight", self.positions.as_flattened_mut())?;
        loader.layers("text_model", &mut self.layers)?;
        loader.norm("text_model.final_layer_norm", &mut self.norm)?;
        loader.linear("text_model.head.", 0, &mut self.head)
    }

    fn encode<C: Cpu>(
        &self,
        cpu: C,
        tensors: &Tensors,
        texts: &[[u32; LENGTH]],
        vectors: &mut [Vector],
    ) -> Result<(), Error> {
        let mut work = Workspace::<C, FloatLinear>::new(cpu, texts.len() * LENGTH);
        let mut tokens = vec![zero_block(cpu); blocks_for::<C>(texts.len() * LENGTH)];
        // The table of 256,000 tokens stays on disk.
        let mut token = [0.0; DIMENSIONS];
        for (index, (&id, position)) in texts.iter().flatten().zip(self.positions.iter().cycle()).enumerate() {
            tensors.read("text_model.embeddings.token_embedding.weight", id as usize * DIMENSIONS, &mut token)?;
            tokens.set_token(index, &std::array::from_fn(|feature| token[feature] + position[feature]));
        }
        let mut tokens = &mut tokens[..];
        for (depth, layer) in self.layers.iter().enumerate() {
            work.self_attention(layer, &[0.0; LENGTH], tokens);
            if depth == LAYERS - 1 {
                // From here on only each text's last token matters.
                for text in 0..texts.len() {
                    tokens.set_token(text, &tokens.token((text + 1) * LENGTH - 1));
                }
                tokens = &mut tokens[..texts.len().div_ceil(C::LANES)];
            }
            work.perceptron(&layer.perceptron, tokens);
        }
        self.head.apply(cpu, work.input(Step::Normalize(&self.norm), tokens), tokens);
        for (text, vector) in vectors.iter_mut().enumerate() {
            *vector = unit(tokens.token(text));
        }
        Ok(())
    }
}
