# SPDX-License-Identifier: GPL-2.0-only
"""The tour's Python program. One order in ten waits for a slow bank."""

import time


class Shop:
    def pack(self, order):
        time.sleep(0.001)

    def pay(self, order):
        if order % 10 == 9:
            time.sleep(0.2)

    def serve(self, order):
        self.pay(order)
        self.pack(order)


def main():
    shop = Shop()
    for order in range(30):
        shop.serve(order)


main()
