import { z } from 'zod';

/** A model as people name it (`opus`, `gemini pro`, or an exact id), and how hard it should think. */
export const modelWishSchema = z.object({ model: z.string().optional(), effort: z.string().optional() });
export type ModelWish = z.infer<typeof modelWishSchema>;
