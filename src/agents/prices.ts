import type { Tokens } from '../core/base/outcomes.ts';
import { log } from '../log/log.ts';

/** Dollars per million tokens for a model that the price list lacks: those of a mid-priced frontier model. */
const FALLBACK_PRICE: Tokens = { input: 3, output: 15, cacheRead: 0.3, cacheWrite: 3.75 };

/**
 * A turn's tokens are the sum of many model calls. They are priced in parts of this size, so that the higher rate for
 * very long prompts is not applied by mistake.
 */
const CALL_TOKENS = 100_000;

async function listedPrice({ input, output, cacheRead, cacheWrite }: Tokens, model: string) {
  const { calcPrice } = await import('@pydantic/genai-prices');
  const read = input + cacheRead + cacheWrite;
  const parts = Math.max(1, Math.ceil(read / CALL_TOKENS));
  const [fresh, cached, written] = [input / parts, cacheRead / parts, cacheWrite / parts].map(Math.round);
  const usage = {
    input_tokens: (fresh ?? 0) + (cached ?? 0) + (written ?? 0),
    cache_read_tokens: cached,
    cache_write_tokens: written,
    output_tokens: Math.round(output / parts),
  };
  // Providers add a vendor before the name or an effort after it, and some write 4.5 for 4-5.
  const bare = model.replace(/^.*\//, '').replace(/\s*[[(].*$/, '');
  for (const id of [bare, bare.replaceAll('.', '-')]) {
    const price = calcPrice(usage, id)?.total_price;
    if (price) return price * parts;
  }
  return undefined;
}

/** The cost in dollars at list prices, from the data that the library ships with. Nothing is fetched. */
export async function priceOf(tokens: Tokens, model: string | undefined): Promise<number> {
  const listed = model
    ? await listedPrice(tokens, model).catch((error) => void log.error('looking up a price failed', error, { model }))
    : undefined;
  const { input, output, cacheRead, cacheWrite } = FALLBACK_PRICE;
  return (
    listed ??
    (tokens.input * input + tokens.output * output + tokens.cacheRead * cacheRead + tokens.cacheWrite * cacheWrite) /
      1e6
  );
}

/** About four characters make a token. */
export const tokensIn = (characters: number): number => Math.ceil(characters / 4);
