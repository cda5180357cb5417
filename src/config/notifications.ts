import { z } from 'zod';
import { OVERSIGHT_LEVELS } from '../core/base/settings.ts';

export const botToken = z
  .string()
  .trim()
  .regex(/^\d{1,20}:[\w-]{8,200}$/, 'A bot token is digits, a colon and letters, as @BotFather gives it');

export const webAddress = z
  .url({ protocol: /^https?$/, error: 'Give an http or https URL', abort: true })
  .max(2000)
  .refine((url) => !/^[^/]*\/\/[^/?#]*@/.test(url), 'A URL may not hold a user name or password');

const telegram = z.object({
  token: botToken.optional(),
  apiRoot: webAddress.default('https://api.telegram.org'),
  batchMs: z.int().min(0).max(600_000).default(5000),
  /** Whether a paired chat counts as a person who is there to answer. */
  attend: z.boolean().default(false),
});
export type TelegramConfig = z.infer<typeof telegram>;

const webhook = z.object({
  url: webAddress,
  secret: z
    .string('Give a secret: whsec_ and the output of `openssl rand -base64 32`')
    .regex(/^whsec_[A-Za-z\d+/]{32,86}={0,2}$/, 'A secret is whsec_ and 24 to 64 bytes in base64'),
  level: z.enum(OVERSIGHT_LEVELS).optional(),
});
export type WebhookConfig = z.infer<typeof webhook>;

export const notificationsSchema = z.object({
  telegram: telegram.prefault({}),
  webhooks: z
    .record(z.string().trim().min(1).max(200), webhook)
    .refine((all) => Object.keys(all).length <= 20, 'There can be 20 webhooks at most')
    .default({}),
});
