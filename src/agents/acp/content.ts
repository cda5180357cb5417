import { readFileSync } from 'node:fs';
import { pathToFileURL } from 'node:url';
import type { ContentBlock } from '@agentclientprotocol/sdk/unstable';
import { imageDimensionsFromData } from 'image-dimensions';
import { isImage } from '../../core/base/attachments.ts';
import { messageOf } from '../../core/base/errors.ts';
import type { Provider } from '../../protocol/provider.ts';
import type { PromptFile } from '../agent.ts';

/** What an agent's `promptCapabilities` let a prompt hold besides text. */
export interface AcceptedContent {
  image: boolean;
  embeddedContext: boolean;
}

/**
 * The most bytes of one file, and of all in one prompt, that go as content. In base64, these images stay within
 * Anthropic's 5 MB for one and Google's 20 MB for a request. A longer text is better read in parts.
 */
const LIMITS = { image: { each: 3_750_000, all: 12_000_000 }, text: { each: 20_000, all: 60_000 } };
/** Anthropic refuses an image that is wider or higher. */
const MAX_PIXELS = 8000;

/** Leaves out the files that are too large, by themselves or together with those before them. */
function within({ each, all }: { each: number; all: number }, files: PromptFile[]): PromptFile[] {
  let room = all;
  return files.filter(({ size }) => {
    if (size > Math.min(each, room)) return false;
    room -= size;
    return true;
  });
}

function imageBlock({ path, type }: PromptFile): ContentBlock[] {
  const data = readFileSync(path);
  const size = imageDimensionsFromData(data);
  if (!size || Math.max(size.width, size.height) > MAX_PIXELS) return [];
  return [{ type: 'image', mimeType: type, data: data.toString('base64') }];
}

const textBlock = ({ path, type }: PromptFile): ContentBlock => ({
  type: 'resource',
  resource: { uri: pathToFileURL(path).href, mimeType: type, text: readFileSync(path, 'utf8') },
});

/** The blocks that follow a prompt's text. The text gives the path of every file, whether or not it has a block. */
export function contentOf(
  files: PromptFile[],
  accepted: AcceptedContent,
  { losesImagesBesideResources }: Pick<Provider, 'losesImagesBesideResources'> = {},
): ContentBlock[] {
  const images = within(LIMITS.image, accepted.image ? files.filter(isImage) : []).flatMap(imageBlock);
  if (images.length > 0 && losesImagesBesideResources) return images;
  const texts = accepted.embeddedContext ? files.filter(({ type }) => type === 'text/plain') : [];
  return [...images, ...within(LIMITS.text, texts).map(textBlock)];
}

/** True if a prompt failed for its images. An agent declares that it takes them even when its present model does not. */
export function refusesImages(error: unknown, blocks: ContentBlock[]): boolean {
  const said = `${messageOf(error)} ${JSON.stringify((error as { data?: unknown } | undefined)?.data)}`;
  return blocks.some(({ type }) => type === 'image') && /\bimages?\b/i.test(said);
}
