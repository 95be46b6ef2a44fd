import { pm2Apps } from './dist/src/schedule/pm2-apps.js';

export const apps = pm2Apps(process.env);
