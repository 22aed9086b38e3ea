"""The test code that AltWalker runs: a class for each model."""

import os

basket = []


class Shelf:
    def v_shelf(self, data):
        assert int(data["global.basket"]) == len(basket)

    def e_pick(self):
        basket.append("pear")


class Till:
    def v_till(self, data):
        assert int(data["global.basket"]) == len(basket)

    def e_pay(self):
        assert basket
        basket.clear()

    def v_paid(self):
        assert "TILL_IS_BROKEN" not in os.environ, "the drawer is stuck / 100%"

    def e_leave(self):
        pass


class Coupon:
    def v_waiting(self):
        pass

    def e_ask(self, data):
        data["asked"] = int(data["asked"]) + 1
        if data["asked"] >= 3:
            data["valid"] = True
            data["global.code"] = "é/50% + more?"

    def e_redeem(self, data):
        assert int(data["asked"]) >= 3
        assert data["global.code"] == "é/50% + more?"


class Lamp:
    is_lit = True

    def e_plug_in(self):
        self.is_lit = False

    def e_switch_on(self):
        self.is_lit = True

    def e_switch_off(self):
        self.is_lit = False

    def e_shake(self):
        pass

    def v_dark(self):
        assert not self.is_lit

    def v_lit(self):
        assert self.is_lit
