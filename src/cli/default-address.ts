/** Where the server listens unless a flag, or PORT or HOST, says otherwise. */
export const DEFAULT_PORT = '3001';
export const DEFAULT_HOST = '127.0.0.1';
