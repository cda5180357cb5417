/** True if a typed path starts at the root, at the home folder or at a drive. */
export const isFullPath = (path: string): boolean => /^([\\/]|~\/|[a-z]:)/i.test(path);
