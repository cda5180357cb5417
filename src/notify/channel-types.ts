import type { ChannelType } from './channel.ts';
import { telegramChannels } from './telegram/channel.ts';
import { webhookChannels } from './webhook.ts';

export const CHANNEL_TYPES: readonly ChannelType[] = [telegramChannels, webhookChannels];
