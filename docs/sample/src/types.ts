export interface Item {
  name: string;
  cents: number;
  quantity: number;
}

export interface Order {
  id: string;
  items: Item[];
  country: string;
  kilograms: number;
  customer?: string;
  phone?: string;
  express?: boolean;
  member?: boolean;
  pickup?: boolean;
}

export interface Services {
  charge(cents: number): Promise<void>;
  sendReceipt(text: string): Promise<void>;
}
