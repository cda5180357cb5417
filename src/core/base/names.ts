/** A short, stable name for a project's folder, fit for a URL. */
export function projectId(dir: string): string {
  let hash = 0x811c9dc5;
  for (let i = 0; i < dir.length; i++) hash = Math.imul(hash ^ dir.charCodeAt(i), 0x01000193);
  return `${nameOf(dir).replace(/\W+/g, '-').slice(0, 30)}-${(hash >>> 0).toString(36)}`;
}

/** The last segment of a folder's path. */
export const nameOf = (dir: string): string => dir.replace(/.*[\\/]/, '');
