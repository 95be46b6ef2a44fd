import { serve } from '../system/worker.js';
import { compare } from './compare.js';

// The code under comparison is handed promises that reject, and need not handle them.
process.on('unhandledRejection', () => undefined);
process.on('rejectionHandled', () => undefined);

serve(compare);
