#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

namespace yardage {

// How many applications each user has running in all queues, and those that wait at the user's limit or another.
template <typename App>
class UserAccounts {
 public:
  struct Account {
    std::int32_t limit = 0;
    std::int32_t running = 0;
    std::vector<App*> parked;
  };
  using Limits = std::map<std::string, std::int32_t, std::less<>>;

  // `own_limits` must outlive it.
  UserAccounts(std::int32_t usual_limit, const Limits& own_limits)
      : usual_limit_(usual_limit), own_limits_(own_limits) {}

  Account& operator[](const std::string& user) {
    const auto [account, added] = accounts_.try_emplace(user);
    if (added) {
      const auto own = own_limits_.find(user);
      account->second.limit = own == own_limits_.end() ? usual_limit_ : own->second;
    }
    return account->second;
  }

 private:
  std::int32_t usual_limit_;
  const Limits& own_limits_;
  std::map<std::string, Account> accounts_;
};

}  // namespace yardage
