import { takeWebhooks } from '../src/schedule/review-app.js';

takeWebhooks();
