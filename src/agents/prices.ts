import type { Tokens, Usage } from '../core/base/outcomes.ts';
import { log } from '../log/log.ts';
import type { Price, Provider } from '../protocol/provider.ts';

/** Dollars per million tokens for a model that the price list lacks: those of a mid-priced frontier model. */
const FALLBACK_PRICE: Price = { input: 3, output: 15, cacheRead: 0.3, cacheWrite: 3.75 };

/**
 * A turn's tokens are the sum of many model calls. They are priced in parts of this size, so that the higher rate for
 * very long prompts is not applied by mistake.
 */
const CALL_TOKENS = 100_000;

/** Providers add a vendor before the name or an effort after it, and some write 4.5 for 4-5. */
function spellingsOf(model: string): string[] {
  const bare = model.replace(/^.*\//, '').replace(/\s*[[(].*$/, '');
  return [bare, bare.replaceAll('.', '-')];
}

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
  for (const id of spellingsOf(model)) {
    const price = calcPrice(usage, id)?.total_price;
    if (price) return price * parts;
  }
  return undefined;
}

function costAt({ input, output, cacheRead = input, cacheWrite = input }: Price, tokens: Tokens): number {
  const read = tokens.input * input + tokens.cacheRead * cacheRead + tokens.cacheWrite * cacheWrite;
  return (read + tokens.output * output) / 1e6;
}

/**
 * The cost of tokens at the first price that there is: the user's for this model, the list price that the library
 * ships with, the user's `default`, or our guess. Nothing is fetched.
 */
export async function estimateCost(
  tokens: Tokens,
  model: string | undefined,
  { prices = {} }: Pick<Provider, 'prices'>,
): Promise<Pick<Usage, 'priceGuessed'> & { estimatedUsd: number }> {
  const names = model ? [model, ...spellingsOf(model)] : [];
  const [own] = names.flatMap((name) => (Object.hasOwn(prices, name) && prices[name]) || []);
  if (own) return { estimatedUsd: costAt(own, tokens) };
  const listed = model
    ? await listedPrice(tokens, model).catch((error) => void log.error('looking up a price failed', error, { model }))
    : undefined;
  if (listed !== undefined) return { estimatedUsd: listed };
  if (prices.default) return { estimatedUsd: costAt(prices.default, tokens) };
  const estimatedUsd = costAt(FALLBACK_PRICE, tokens);
  return estimatedUsd > 0 ? { estimatedUsd, priceGuessed: true } : { estimatedUsd };
}

/** About four characters make a token. */
export const tokensIn = (characters: number): number => Math.ceil(characters / 4);
